"""A sentence-embedding model in a local folder. Only `download` reaches the network."""

import json
import math
import zlib
from collections.abc import Iterable
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.languages import filler

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_LIBRARIES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_POOLING = "1_Pooling/config.json"
_MAX_TOKENS = 256
# Tokens for a function word. An English model needs 1.4 in Italian and 2.9 in these; a multilingual one 1.1 in all.
_OWN_LANGUAGE, _MANY_LANGUAGES = 1.25, 1.5
_UNRELATED_LANGUAGES = ("russian", "arabic", "hindi")


class Model:
    """A loaded embedding model, with its tokenizer."""

    def __init__(self, folder: Path, weights: Path) -> None:
        import onnxruntime
        import tokenizers

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._tokenizer = tokenizers.Tokenizer.from_file(folder / "tokenizer.json").compile()
        self._truncation = tokenizers.Truncation(_MAX_TOKENS)
        pooling = json.loads((folder / _POOLING).read_bytes()) if (folder / _POOLING).exists() else {}
        self._first_token = bool(pooling.get("pooling_mode_cls_token"))
        self._known: dict[str, bool] = {}
        with weights.open("rb") as file:
            file.seek(weights.stat().st_size // 2)
            self.id = f"{weights.stat().st_size}-{zlib.crc32(file.read(2**20)):x}"

    def knows(self, language: str) -> bool:
        """Whether the model was made for a language. If so, it has a token for each of the commonest words."""
        if language not in self._known:
            is_own = self._tokens_a_word(filler(language)) < _OWN_LANGUAGE
            others = (word for other in _UNRELATED_LANGUAGES for word in filler(other))
            self._known[language] = is_own or self._tokens_a_word(others) < _MANY_LANGUAGES
        return self._known[language]

    def embed(self, text: str) -> "NDArray[np.float32]":
        """A vector of length 1. Texts go one by one, since in a quantised model a batch affects its members."""
        import numpy as np

        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        wanted = {given.name: inputs[given.name] for given in self._session.get_inputs()}
        vector = self._session.run(None, wanted)[0][0]
        if vector.ndim > 1:
            vector = vector[0] if self._first_token else vector.mean(axis=0)
        return np.asarray(vector / (np.linalg.norm(vector) or 1), np.float32)

    def _tokens_a_word(self, words: Iterable[str]) -> float:
        def count(text: str) -> int:
            return len(self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids)

        counts = [count(word) - count("") for word in words if "'" not in word]
        return sum(counts) / len(counts) if counts else math.inf


def load(folder: Path) -> Model:
    _require_libraries()
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / "tokenizer.json").is_file():
        message = f"There is no model in {folder}: it needs tokenizer.json, and model.onnx or onnx/model.onnx."
        raise GitmemError("not_found", message, command("semantic", "on"))
    return _load(folder, weights, weights.stat().st_mtime_ns)


def download(name: str) -> Path:
    """Fetch a model from the Hugging Face hub into the user's cache of models, and give its folder."""
    _require_libraries()
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    def fetched(file: str) -> bool:
        try:
            return bool(hf_hub_download(name, file))
        except EntryNotFoundError:
            return False

    try:
        folder = Path(hf_hub_download(name, "tokenizer.json")).parent
        if any(map(fetched, _WEIGHTS)):
            fetched(_POOLING)
        return folder
    except Exception as error:  # The hub's client raises its HTTP library's errors too.
        reason = str(error).strip().partition("\n")[0]
        hint = "Check the name and the network, or use a folder: " + command("semantic", "on", "--model", "DIR")
        raise GitmemError("remote", f"The model {name} could not be fetched: {reason}", hint) from None


@lru_cache(maxsize=2)
def _load(folder: Path, weights: Path, changed: int) -> Model:
    try:
        model = Model(folder, weights)
        model.embed("A trial, so that a model of the wrong kind fails here.")
    except Exception as error:  # ONNX Runtime's errors have no closer base class.
        message = f"The model in {folder} cannot be used: {error}"
        raise GitmemError("usage", message, command("semantic", "on", "--model", DEFAULT_MODEL)) from None
    return model


def _require_libraries() -> None:
    if not all(map(find_spec, _LIBRARIES)):
        hint = 'In a checkout of gitmem: pip install ".[semantic]"'
        raise GitmemError("usage", "Search by meaning needs the `semantic` extra.", hint)
