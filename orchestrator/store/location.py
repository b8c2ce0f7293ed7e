"""Where a store lives: a folder or an object store, with whole-file reads and atomic writes."""

import os
import stat
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Protocol

from orchestrator.store.guard import Guard

FILES_AT_ONCE = 64  # for `read_all`, which holds them all in memory
_PATIENCE_SECONDS = 600  # A parallel file system can take minutes to fail over.


class Location(Protocol):
    """The files of a store. Keys are relative paths with `/`. Every failure is a StoreError."""

    @property
    def url(self) -> str: ...

    def read(self, key: str) -> bytes | None:
        """A file's content; None if there is no such file."""

    def read_all(self, keys: Sequence[str]) -> list[bytes | None]:
        """As `read`, for several files side by side."""

    def modified(self, key: str) -> datetime | None:
        """When a file was written, by the store's own clock; None if that is not known."""

    def write(self, files: Mapping[str, bytes]) -> None:
        """Writes files. Each appears whole or not at all."""

    def folders(self, key: str) -> list[str]:
        """The sorted names of the folders in this one; empty if there is no such folder."""

    def check_writable(self, key: str) -> None:
        """Tries a write, and leaves nothing behind."""


def locate(store: str | os.PathLike[str]) -> Location:
    url = os.fspath(store).removeprefix("file://")
    if "://" in url:
        from orchestrator.store.remote import RemoteLocation

        return RemoteLocation(url)
    return FolderLocation(Path(url).expanduser().absolute())


class FolderLocation:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._guard = Guard(str(root), _PATIENCE_SECONDS)

    @property
    def url(self) -> str:
        return str(self._root)

    def read(self, key: str) -> bytes | None:
        return self._guard.read(partial(_content, self._root / key))

    def read_all(self, keys: Sequence[str]) -> list[bytes | None]:
        return self._guard.read_all([partial(_content, self._root / key) for key in keys])

    def modified(self, key: str) -> datetime | None:
        return self._guard.read(partial(_modified, self._root / key))

    def write(self, files: Mapping[str, bytes]) -> None:
        paths = {self._root / key: content for key, content in files.items()}
        self._guard.write([partial(self._make_folders, {path.parent for path in paths})])
        self._guard.write([partial(_replace, path, content) for path, content in paths.items()])

    def folders(self, key: str) -> list[str]:
        return self._guard.read(partial(_subfolders, self._root / key))

    def check_writable(self, key: str) -> None:
        self._guard.write([partial(_probe, self._root / key)])

    def _make_folders(self, folders: set[Path]) -> None:
        """Makes folders. Whoever may write to a shared one may write to its new ones, despite the umask."""
        for folder in folders:
            for path in reversed([*takewhile(lambda path: not path.is_dir(), (folder, *folder.parents))]):
                mode = path.parent.stat().st_mode
                # A folder that everyone can write to shares only if it is the store's own, unlike /tmp.
                is_shared = (
                    path.parent.is_relative_to(self._root) if mode & stat.S_IWOTH else mode & stat.S_IWGRP
                )
                if is_shared:
                    _make_shared_folder(path)
                else:
                    path.mkdir(exist_ok=True)


def _make_shared_folder(folder: Path) -> None:
    """Makes a folder with its permissions already set, since another user may need it at that moment."""
    parent, draft = folder.parent.stat(), _draft_in(folder.parent)
    draft.mkdir()
    with suppress(PermissionError):
        os.chown(draft, -1, parent.st_gid)
    with suppress(PermissionError):
        draft.chmod(stat.S_IMODE(draft.stat().st_mode | parent.st_mode) | stat.S_ISGID)
    try:
        if not folder.is_dir():
            draft.rename(folder)
    except OSError:
        if not folder.is_dir():
            raise
    finally:
        with suppress(FileNotFoundError):
            draft.rmdir()


def _draft_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}.partial"


def _content(path: Path) -> bytes | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        return path.read_bytes()
    return None


def _modified(path: Path) -> datetime | None:
    with suppress(OSError):
        return datetime.fromtimestamp(path.stat().st_mtime, UTC)
    return None


def _subfolders(folder: Path) -> list[str]:
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        return sorted(
            entry.name for entry in entries if entry.is_dir() and not entry.name.endswith(".partial")
        )
    return []


def _probe(wanted: Path) -> None:
    probe = _draft_in(next(folder for folder in (wanted, *wanted.parents) if folder.exists()))
    try:
        probe.write_bytes(b"probe")
    finally:
        probe.unlink(missing_ok=True)


def _replace(path: Path, content: bytes) -> None:
    draft, folder = _draft_in(path.parent), path.parent.stat()
    # Those who may write to the folder may read its files.
    readers = (folder.st_mode & (stat.S_IWGRP | stat.S_IWOTH)) << 1
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            if readers:
                with suppress(PermissionError):  # The user is not in the group, or there are no modes.
                    os.fchmod(file.fileno(), os.fstat(file.fileno()).st_mode | readers)
                    os.fchown(file.fileno(), -1, folder.st_gid)
            os.fsync(file.fileno())
        draft.replace(path)
    except PermissionError:
        # In a sticky folder, another user has just made the same parent group.
        if _content(path) != content:
            raise
    finally:
        draft.unlink(missing_ok=True)
