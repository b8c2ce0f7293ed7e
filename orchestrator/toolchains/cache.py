"""Finished builds on disk, as `<recipe>/<key>/`.

The recipe covers what is known before compiling. The key adds the files that the compiler read, so an
entry counts only while those files are unchanged.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from orchestrator.digest import digest, digest_bytes
from orchestrator.model.builds import Build

_RECORD = "build.json"


def cache_folder(configured: str | None, fallback: Path) -> Path:
    """The user's cache, or `fallback` where that cannot be written or run from."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "kernel-orchestrator")
    try:
        folder = Path(os.path.expandvars(configured or default)).expanduser().absolute()
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        if not os.statvfs(folder).f_flag & os.ST_NOEXEC:
            return folder
    except (OSError, RuntimeError):
        pass
    fallback.mkdir(exist_ok=True)
    return fallback


class BuildCache:
    """Many workers may share one: an entry appears by a single rename."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._in_place: set[Path] = set()

    def find(self, recipe: str, digest_of: Callable[[str], str | None]) -> Build | None:
        """The newest entry whose files are unchanged."""
        for record in sorted((self.root / recipe).glob(f"*/{_RECORD}"), key=_written_at, reverse=True):
            build = _read_intact(record)
            if build and all(digest_of(name) == known for name, known in build.dependencies.items()):
                return build
        return None

    @contextmanager
    def staging(self) -> Iterator[Path]:
        folder = Path(tempfile.mkdtemp(prefix="build-", dir=self.root))
        try:
            yield folder
        finally:
            if folder not in self._in_place:
                shutil.rmtree(folder, ignore_errors=True)

    def add(self, recipe: str, build: Build, supersede: bool = False) -> Build:
        """Moves the build out of its staging folder, or links to one that may have its own path baked in."""
        Path(build.folder, _RECORD).write_text(json.dumps(msgspec.to_builtins(build)))
        # An entry that is superseded stays, since another run may be timing it.
        entry = self.root / recipe / digest(build.key, build.dependencies, supersede and build.folder)
        entry.parent.mkdir(exist_ok=True)
        if os.path.lexists(entry) and not _read_intact(entry / _RECORD):
            if entry.is_symlink():
                entry.unlink(missing_ok=True)
            shutil.rmtree(entry, ignore_errors=True)
        try:
            if build.details.stays_in_place:
                entry.symlink_to(build.folder)
                self._in_place.add(Path(build.folder))
            else:
                Path(build.folder).rename(entry)
        except OSError:
            if not entry.is_dir():  # Otherwise another worker was first with the same build.
                raise
        return _read(entry / _RECORD)


def _written_at(record: Path) -> int:
    try:
        return record.stat().st_mtime_ns
    except OSError:
        return 0


def _read(record: Path) -> Build:
    return msgspec.convert(json.loads(record.read_text()) | {"folder": str(record.parent)}, Build)


def _read_intact(record: Path) -> Build | None:
    try:
        build = _read(record)
        return build if digest_bytes(build.image_path.read_bytes()) == build.image_digest else None
    except (OSError, ValueError, TypeError):
        return None
