"""Carries word of a compaction to the next event that can add context, for hosts whose compaction hook cannot."""

import hashlib
import mmap
import os
from pathlib import Path
from typing import Any

from gitmem.hooks.hosts.table import Host

_GEMINI_SUMMARY = b"<state_snapshot>"


def remember(told: dict[str, Any]) -> None:
    _save(_mark(told), "")


def has_happened(host: Host, told: dict[str, Any]) -> bool:
    """True once for each compaction."""
    summarised = host.name == "gemini" and _has_new_summary(told)
    try:
        _mark(told).unlink()
    except OSError:
        return summarised
    return True


def _has_new_summary(told: dict[str, Any]) -> bool:
    """Gemini's automatic PreCompress fires before every request, compacting or not; only its transcript tells."""
    transcript, seen = told.get("transcript_path"), _mark(told).with_suffix(".summary")
    if not (isinstance(transcript, str) and os.path.isfile(transcript) and os.path.getsize(transcript)):
        return False
    with open(transcript, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        place = text.rfind(_GEMINI_SUMMARY)
    if place < 0 or (seen.exists() and seen.read_text() == str(place)):
        return False
    _save(seen, str(place))
    return True


def _mark(told: dict[str, Any]) -> Path:
    conversation = ascii(told.get("conversation_id") or told.get("session_id"))
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "gitmem" / "compactions" / hashlib.sha256(conversation.encode()).hexdigest()[:32]


def _save(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
