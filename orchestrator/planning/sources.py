"""The files of a kernel, read once so that they can travel to workers."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from orchestrator.digest import digest_bytes
from orchestrator.errors import ConfigError

MAX_BYTES = 64 << 20
MAX_FILES = 20_000

_QUOTED_INCLUDE = re.compile(rb"""^[ \t]*#?[ \t]*include[ \t]*["']([^"'\r\n]+)["']""", re.M | re.I)
_NOT_SOURCES = ("zarr.json", "pyvenv.cfg", "conda-meta")


@dataclass(frozen=True)
class SourceFile:
    content: bytes
    digest: str
    executable: bool
    modified: float


@dataclass(frozen=True)
class Sources:
    """`files` is keyed by path from the kernel's folder, which may start with `..`."""

    folder_name: str
    files: Mapping[str, SourceFile]

    def write_copy(self, parent: Path) -> Path:
        """Lays the files out under `parent` and returns the copy of the kernel's folder."""
        depth = max((Path(name).parts.count("..") for name in self.files), default=0)
        folder = parent.joinpath(*["up"] * (depth - 1), *[self.folder_name][:depth])
        folder.mkdir(parents=True, exist_ok=True)
        for name, file in self.files.items():
            path = Path(os.path.normpath(folder / name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.content)
            path.chmod(0o755 if file.executable else 0o644)
            os.utime(path, (file.modified, file.modified))
        return folder


def read_sources(folder: Path, roots: Iterable[str], named: Iterable[str]) -> Sources:
    """Everything under `roots`, the `named` files, and what those include."""
    files: dict[str, SourceFile] = {}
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
    return Sources(folder.name, files)


def _walk(root: Path) -> Iterator[Path]:
    visited = set()
    for parent, folders, names in os.walk(os.path.normpath(root), followlinks=True):
        visited.add(Path(parent).resolve())
        folders[:] = sorted(
            name
            for name in folders
            if _holds_sources(Path(parent, name)) and Path(parent, name).resolve() not in visited
        )
        yield from (Path(parent, name) for name in sorted(names) if Path(parent, name).is_file())


def _holds_sources(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name == "__pycache__" or folder.suffix == ".zarr":
        return False
    return not any((folder / marker).exists() for marker in _NOT_SOURCES)
