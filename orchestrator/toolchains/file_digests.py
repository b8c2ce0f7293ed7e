"""Digests of what builds read outside the kernel's folder. A `folder/` stands for the names in it."""

import os
import time
from pathlib import Path

from orchestrator.digest import digest, digest_bytes


class FileDigests:
    """Each is worked out again only if its file has changed, which can happen during a run."""

    def __init__(self) -> None:
        self._known: dict[object, str | None] = {}

    def of(self, name: str) -> str | None:
        """None for a file that is not there."""
        if (key := (name, stamp(name))) not in self._known:
            self._known[key] = _listing(name) if name.endswith("/") else _content(Path(name))
        return self._known[key]


def stamp(name: str) -> tuple[int, int] | None:
    """A file's size and the time of its last change."""
    try:
        status = os.stat(name)  # noqa: PTH116
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def has_changed_since(name: str, began_ns: int) -> bool:
    found = stamp(name)
    return bool(found and began_ns <= found[1] <= time.time_ns())


def _content(file: Path) -> str | None:
    return digest_bytes(file.read_bytes()) if file.is_file() else None


def _listing(folder: str) -> str:
    try:
        return digest(sorted(os.listdir(folder)))  # noqa: PTH208
    except OSError:
        return digest([])
