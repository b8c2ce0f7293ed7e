"""Where a store lives: a folder or an object store, with whole-file reads and atomic writes."""

import os
import stat
import uuid
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from orchestrator.errors import StoreError

_WRITER_THREADS = 8


class Location(Protocol):
    """Keys are relative paths with `/`. Every failure is a StoreError."""

    @property
    def url(self) -> str: ...

    def read(self, key: str) -> bytes | None:
        """None if there is no such file."""

    def write(self, files: Mapping[str, bytes]) -> None:
        """Each file appears whole or not at all; all are durable on return."""

    def folders(self, key: str) -> list[str]:
        """Sorted names; empty if there is no such folder."""

    def check_writable(self, key: str) -> None:
        """Leaves nothing behind."""


def locate(store: str | os.PathLike[str]) -> Location:
    url = os.fspath(store).removeprefix("file://")
    if "://" in url:
        from orchestrator.store.remote import RemoteLocation

        return RemoteLocation(url)
    return FolderLocation(Path(url).expanduser().absolute())


class FolderLocation:
    def __init__(self, root: Path) -> None:
        self._root = root

    @property
    def url(self) -> str:
        return str(self._root)

    def read(self, key: str) -> bytes | None:
        with self._explained("read"), suppress(FileNotFoundError, NotADirectoryError):
            return (self._root / key).read_bytes()
        return None

    def write(self, files: Mapping[str, bytes]) -> None:
        paths = [self._root / key for key in files]
        with self._explained("write to"), ThreadPoolExecutor(_WRITER_THREADS) as pool:
            for folder in {path.parent for path in paths}:
                _make_folder(folder)
            list(pool.map(_replace, paths, files.values()))

    def folders(self, key: str) -> list[str]:
        with self._explained("read"), suppress(FileNotFoundError), os.scandir(self._root / key) as entries:
            return sorted(entry.name for entry in entries if entry.is_dir())
        return []

    def check_writable(self, key: str) -> None:
        wanted = self._root / key
        with self._explained("write to"):
            nearest = next(folder for folder in (wanted, *wanted.parents) if folder.exists())
            probe = nearest / f".{uuid.uuid4().hex}.partial"
            try:
                probe.write_bytes(b"probe")
            finally:
                probe.unlink(missing_ok=True)

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"Cannot {action} the store {self._root}: {error.strerror or error}") from error


def _make_folder(folder: Path) -> None:
    """In a folder that a group shares, new folders are the group's too, whatever the umask."""
    if folder.is_dir():
        return
    _make_folder(folder.parent)
    with suppress(FileExistsError):
        folder.mkdir()
        parent = folder.parent.stat()
        if parent.st_mode & stat.S_IWGRP and not parent.st_mode & stat.S_IWOTH:
            with suppress(PermissionError):
                os.chown(folder, -1, parent.st_gid)
                folder.chmod(folder.stat().st_mode | stat.S_IRWXG | stat.S_ISGID)


def _replace(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            if path.parent.stat().st_mode & stat.S_IWGRP:
                os.fchmod(file.fileno(), os.fstat(file.fileno()).st_mode | stat.S_IRGRP)
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
