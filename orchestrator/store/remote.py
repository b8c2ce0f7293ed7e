"""A store behind an fsspec URL, such as s3://bucket/results.zarr. An object's PUT is atomic."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import fsspec

from orchestrator.errors import ConfigError, StoreError


class RemoteLocation:
    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")
        try:
            self._files, self._root = fsspec.url_to_fs(self.url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise ConfigError(f"Cannot open {url}: {error}. S3 needs the `s3` extra.") from error

    def read(self, key: str) -> bytes | None:
        with self._explained("read"), suppress(FileNotFoundError):
            return bytes(self._files.cat_file(f"{self._root}/{key}"))
        return None

    def write(self, files: Mapping[str, bytes]) -> None:
        with self._explained("write to"):
            self._files.pipe({f"{self._root}/{key}": content for key, content in files.items()})

    def folders(self, key: str) -> list[str]:
        with self._explained("read"), suppress(FileNotFoundError):
            entries = self._files.ls(f"{self._root}/{key}".rstrip("/"), detail=True)
            return sorted(e["name"].rstrip("/").rsplit("/")[-1] for e in entries if e["type"] == "directory")
        return []

    def check_writable(self, key: str) -> None:
        probe = f"{self._root}/.{uuid.uuid4().hex}.partial"
        with self._explained("write to"):
            self._files.pipe_file(probe, b"probe")
            self._files.rm_file(probe)

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each back end has error types of its own.
            raise StoreError(f"Cannot {action} the store {self.url}: {error}") from error
