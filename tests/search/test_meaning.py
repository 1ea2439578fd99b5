"""Search by meaning, with the real model."""

import shutil
import subprocess
from importlib.util import find_spec

import pytest

from gitmem import GitmemError
from gitmem.search import model as models

NOTES = {
    "pets.md": "# Home\n\n## Garden\n\nTomatoes ripen in August, and need water every evening or so.\n\n"
    "## Animals\n\nOur puppy barks whenever the postman comes.\n",
    "money.md": "Invoices are paid within thirty days.\n",
}


@pytest.fixture(scope="session")
def folder():
    """Fetched before HOME is sealed, so that the developer's cache of models serves every run."""
    try:
        return models.download(models.DEFAULT_MODEL)
    except GitmemError as error:
        pytest.skip(error.message)


def test_it_is_off_until_it_is_switched_on(vault, put, found, folder):
    put(NOTES)
    assert (vault.semantic().enabled, found("noisy dog")) == (False, [])
    assert vault.semantic("on", model=str(folder)).embedded == 2
    (hit,) = vault.search("noisy dog").results
    assert (hit.path, hit.section) == ("pets.md", "Animals")
    assert [note.path for note in vault.recall("when are bills settled").notes] == ["money.md"]
    assert found("noisy dog", semantic=False) == found("noisy dog", tags=["none"]) == []
    vault.semantic("off")
    assert found("noisy dog") == []


def test_the_default_model_is_fetched_by_name_and_a_clone_inherits_nothing(vault, folder, tmp_path):
    assert vault.semantic("on").folder == str(folder)
    subprocess.run(["git", "clone", "-q", vault.root, tmp_path / "clone"], check=True)
    assert not vault.open(tmp_path / "clone").semantic().enabled


def test_only_new_versions_are_embedded(vault, put, found, folder):
    put(NOTES)
    vault.semantic("on", model=str(folder))
    put({"pets.md": "The kitten sleeps all day.\n"})
    assert vault.semantic().pending == 1
    assert (found("lazy cat"), found("postal worker")) == (["pets.md"], [])
    put(NOTES)
    assert vault.semantic().pending == 0


def test_a_model_that_has_gone_leaves_search_by_words(vault, put, folder, tmp_path):
    put(NOTES)
    vault.semantic("on", model=str(shutil.copytree(folder, tmp_path / "model")))
    shutil.rmtree(tmp_path / "model")
    result = vault.search("invoice")
    assert len(result.results) == 1 and "Only words" in result.warnings[0]


@pytest.mark.skipif(not find_spec("onnxruntime"), reason="needs the semantic extra")
def test_a_folder_without_a_sound_model_is_refused(vault, tmp_path):
    with pytest.raises(GitmemError, match="no model"):
        vault.semantic("on", model=str(tmp_path))
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("junk")
    with pytest.raises(GitmemError, match="cannot be used"):
        vault.semantic("on", model=str(tmp_path))
    assert not vault.semantic().enabled


def test_a_query_in_a_language_that_the_model_lacks_is_ranked_by_words_alone(vault, put, folder):
    put({**NOTES, "ru.md": "Ключи лежат в ящике.", "ru2.md": "Обед будет в полдень.", "de.md": "Der Hund ist im Hof."})
    vault.semantic("on", model=str(folder))
    for query in ("где ключи", "wo ist der Hund", "钥匙"):
        assert vault.search(query).results == vault.search(query, semantic=False).results
    assert vault.search("noisy dog").results[0].path == "pets.md"
