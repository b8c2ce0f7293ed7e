"""Reads the files of a kernel's folder, and those that its sources include."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from orchestrator.digest import digest_bytes
from orchestrator.errors import ConfigError
from orchestrator.model.sources import SourceFile, Sources

MAX_BYTES = 64 << 20
MAX_FILES = 20_000

_QUOTED_INCLUDE = re.compile(rb"""^[ \t]*+#?[ \t]*+include[ \t]*["']([^"'\r\n]+)["']""", re.M | re.I)
_NOT_SOURCES = ("zarr.json", "pyvenv.cfg", "conda-meta", "CMakeCache.txt", "CACHEDIR.TAG")


def read_sources(folder: Path, roots: Iterable[str], named: Iterable[str]) -> Sources:
    """Everything under `roots`, the `named` files, and what those include."""
    files: dict[str, SourceFile] = {}
    empty_folders: list[str] = []
    total_bytes = 0

    def add(path: Path) -> bytes:
        nonlocal total_bytes
        name = os.path.relpath(path, folder)
        if name not in files:
            status = path.stat()
            total_bytes += status.st_size
            if total_bytes > MAX_BYTES or len(files) >= MAX_FILES:
                raise ConfigError(
                    f"{folder}: a kernel's files are limited to {MAX_BYTES >> 20} MiB and {MAX_FILES:,} "
                    f"files, and {name} goes past that. Move data and build outputs elsewhere."
                )
            content = path.read_bytes()
            files[name] = SourceFile(
                content, digest_bytes(content), os.access(path, os.X_OK), status.st_mtime
            )
        return files[name].content

    try:
        for root in roots:
            for path in _walk(folder / root):
                if path.is_dir():
                    empty_folders.append(os.path.relpath(path, folder))
                else:
                    add(path)
        unscanned, seen = [folder / name for name in named], set()
        while unscanned:
            path = Path(os.path.normpath(unscanned.pop()))
            if path not in seen and path.is_file():
                seen.add(path)
                includes = map(os.fsdecode, _QUOTED_INCLUDE.findall(add(path)))
                unscanned += [path.parent / name for name in includes if not name.startswith("/")]
    except OSError as error:
        raise ConfigError(f"Cannot read {error.filename}: {error.strerror}") from None
    return Sources(folder.parts[1:], files, tuple(empty_folders))


def _walk(root: Path) -> Iterator[Path]:
    """Files, and folders that have none: a Makefile may count on an empty `obj`."""
    visited = set()
    for parent, folders, names in os.walk(os.path.normpath(root), followlinks=True):
        visited.add(Path(parent).resolve())
        folders[:] = sorted(
            name
            for name in folders
            if _holds_sources(Path(parent, name)) and Path(parent, name).resolve() not in visited
        )
        files = [Path(parent, name) for name in sorted(names) if Path(parent, name).is_file()]
        yield from files or [Path(parent)]


def _holds_sources(folder: Path) -> bool:
    is_hidden = folder.name.startswith(".") and folder.name != ".deps"  # Automake needs that one.
    if is_hidden or folder.name == "__pycache__" or folder.suffix == ".zarr":
        return False
    return not any((folder / marker).exists() for marker in _NOT_SOURCES)
