"""Plans the changes to a host's config files. All are computed before any is written, so a refusal changes nothing."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gitmem.errors import GitmemError
from gitmem.host_table import Host
from gitmem.hosts.entries import HOOKS, SERVERS, put_hooks, put_server, with_toml_server
from gitmem.hosts.json_text import JsonText
from gitmem.markdown.document import Document
from gitmem.store.outside import rewrite

_BLANK = [""]  # In a receipt, beside the keys of containers: the file itself was there, and empty.


@dataclass(frozen=True)
class Wiring:
    """The MCP server and hooks that a host's config should have for gitmem. The default is none."""

    server: dict[str, Any] | None = None
    hooks: dict[str, Any] | None = None


@dataclass(frozen=True)
class ConfigChange:
    """One config file before and after. None means that it does not exist."""

    file: Path
    old: bytes | None
    new: bytes | None
    hollow: bytes | None = None
    """Names the empty parts that were there first, which removal would otherwise tidy away."""

    def save(self, *, removing: bool) -> None:
        receipt = _receipt(self.file)
        if self.hollow is not None and self.new != self.old:
            rewrite(receipt, self.hollow)
        if self.new is None:
            self.file.unlink(missing_ok=True)
            _remove_if_empty(self.file.parent if self.file.parent.name.startswith(".") and self.old else None)
        elif self.new != self.old:
            rewrite(self.file, self.new)
        if removing and receipt.exists():
            receipt.unlink()
            _remove_if_empty(receipt.parent)


def edits_for(host: Host, project: Path | None, wiring: Wiring) -> list[ConfigChange]:
    servers_file, hooks_file = host.files(project)
    return [
        _ConfigFile(host, file, servers=file == servers_file, hooks=file == hooks_file).edit(wiring)
        for file in dict.fromkeys((servers_file, hooks_file))
    ]


@dataclass(frozen=True)
class _ConfigFile:
    """One config file, which lists servers, hooks or both."""

    host: Host
    file: Path
    servers: bool
    hooks: bool

    def edit(self, wiring: Wiring) -> ConfigChange:
        try:
            return self._edit(self.file.read_bytes() if os.path.lexists(self.file) else None, wiring)
        except OSError as error:
            raise GitmemError("io", f"{self.file} cannot be read: {error.strerror}.", "Check the file.") from None
        except (ValueError, RecursionError) as error:
            message = f"{self.file} cannot be used, so nothing was changed: {error}."
            raise GitmemError("usage", message, "Correct it in an editor, then run this again.") from None

    def _edit(self, old: bytes | None, wiring: Wiring) -> ConfigChange:
        doc = Document.parse(old or b"")
        text = self._wired(doc.text, wiring)
        if wiring.server is not None:
            return ConfigChange(
                self.file, old, doc.with_text(text).encode(), None if old is None else self._hollow(doc.text)
            )
        if text == doc.text:
            return ConfigChange(self.file, old, old)
        kept = self._kept()
        text = self._tidied(text, kept)
        stays = text or kept or self.file.is_symlink()
        return ConfigChange(self.file, old, doc.with_text(text).encode() if stays else None)

    def _wired(self, text: str, wiring: Wiring) -> str:
        if self.file.suffix == ".toml":
            return with_toml_server(text, wiring.server)
        if not text.strip() and wiring.server is None:
            return text
        config = self._json(text if text.strip() else "{}\n")
        if self.servers:
            put_server(config, wiring.server)
        if self.hooks:
            for key, value in self.host.hooks_file_needs.items():
                if wiring.hooks and key not in config.value:
                    config.set([key], value)
            put_hooks(config, wiring.hooks or {})
        return config.text

    def _tidied(self, text: str, kept: list[list[str]]) -> str:
        """The config without the objects and lists that removing gitmem's entries left empty; "" if nothing else is
        left.
        """
        if self.file.suffix == ".toml":
            return text
        config = self._json(text)
        for keys in self._containers():
            if config.get(keys) in ({}, []) and keys not in kept:
                config.remove(keys)
        needed = json.dumps(self.host.hooks_file_needs, separators=(",", ":"))
        is_bare = "".join(config.text.split()) in ("{}", needed)
        return "" if is_bare and [] not in kept and not self.file.is_symlink() else config.text

    def _hollow(self, text: str) -> bytes | None:
        """A record of the empty parts that a config had before `setup`, so that removal keeps them.

        None if it had none.
        """
        if not text.strip():
            return json.dumps([_BLANK]).encode()
        if self._wired(text, Wiring()) != text or self._tidied(text, []) == text:
            return None
        config = self._json(text)
        return json.dumps([[], *(keys for keys in self._containers() if config.get(keys) is not None)]).encode()

    def _kept(self) -> list[list[str]]:
        with suppress(OSError, ValueError):
            return list(json.loads(_receipt(self.file).read_bytes()))
        return []

    def _containers(self) -> list[list[str]]:
        hooks = [*([HOOKS, event] for event in self.host.events), [HOOKS]]
        return [*([[SERVERS]] if self.servers else []), *(hooks if self.hooks else [])]

    def _json(self, text: str) -> JsonText:
        config = JsonText(text, comments=self.host.allows_comments)
        if not isinstance(config.value, dict):
            raise ValueError("it is not a JSON object")
        return config


def _receipt(file: Path) -> Path:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    return state / "gitmem" / f"setup-{hashlib.sha256(os.fsencode(file)).hexdigest()[:16]}.json"


def _remove_if_empty(folder: Path | None) -> None:
    if folder:
        with suppress(OSError):
            folder.rmdir()
