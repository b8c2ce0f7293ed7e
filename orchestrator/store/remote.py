"""A store behind an fsspec URL, such as s3://bucket/results.zarr. An object's PUT is atomic."""

import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial

import fsspec

from orchestrator.errors import ConfigError
from orchestrator.store.guard import Guard

_PATIENCE_SECONDS = 60


class RemoteLocation:
    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")
        if "@" in url.partition("://")[2].partition("/")[0]:
            raise ConfigError(
                "store: the URL is stored and printed, so keep keys out of it. Use ~/.aws/credentials."
            )
        try:
            self._files, self._root = fsspec.url_to_fs(self.url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise ConfigError(f"Cannot open {url}: {error}. S3 needs the `s3` extra.") from error
        self._guard = Guard(self.url, _PATIENCE_SECONDS)

    def read(self, key: str) -> bytes | None:
        return self._guard.read(partial(self._content, key))

    def read_all(self, keys: Sequence[str]) -> list[bytes | None]:
        return self._guard.read_all([partial(self._content, key) for key in keys])

    def modified(self, key: str) -> datetime | None:
        return self._guard.read(partial(self._modified, key))

    def write(self, files: Mapping[str, bytes]) -> None:
        put = self._files.pipe_file
        self._guard.write([partial(put, f"{self._root}/{key}", content) for key, content in files.items()])

    def folders(self, key: str) -> list[str]:
        return self._guard.read(partial(self._subfolders, key))

    def check_writable(self, key: str) -> None:
        self._guard.write([self._probe])

    def _content(self, key: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return bytes(self._files.cat_file(f"{self._root}/{key}"))
        return None

    def _modified(self, key: str) -> datetime | None:
        with suppress(OSError, NotImplementedError):
            moment: datetime = self._files.modified(f"{self._root}/{key}")
            return moment
        return None

    def _subfolders(self, key: str) -> list[str]:
        with suppress(FileNotFoundError):
            entries = self._files.ls(f"{self._root}/{key}".rstrip("/"), detail=True)
            return sorted(e["name"].rstrip("/").rsplit("/")[-1] for e in entries if e["type"] == "directory")
        return []

    def _probe(self) -> None:
        probe = f"{self._root}/.{uuid.uuid4().hex}.partial"
        self._files.pipe_file(probe, b"probe")
        with suppress(PermissionError):  # A run deletes nothing, so it needs no right to.
            self._files.rm_file(probe)
