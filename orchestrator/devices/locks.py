"""Ownership of a node's hardware, across threads, workers and runs.

Each lock is one byte of one empty file, and the system releases it when its holder dies.
"""

import fcntl
import os
import struct
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from orchestrator.digest import digest

_RETRY_SECONDS = 0.005


@dataclass(frozen=True)
class Cores:
    ids: tuple[int, ...]
    contended: bool  # other measurements were running on this node


class NodeLocks:
    def __init__(self, run_id: str) -> None:
        self._run_id = run_id
        # Not $TMPDIR, which batch systems make private to each job.
        folder = "/tmp" if os.access("/tmp", os.W_OK) else tempfile.gettempdir()
        self._path = Path(folder, "kernel-orchestrator.locks")

    @contextmanager
    def node(self, alone: bool) -> Iterator[None]:
        """Within a run, a CPU measurement is alone on its node; builds and GPU measurements share it."""
        with self._opened() as descriptor:
            _lock(descriptor, f"run {self._run_id}", fcntl.F_WRLCK if alone else fcntl.F_RDLCK, wait=True)
            yield

    @contextmanager
    def any_gpu(self, uuids: Sequence[str]) -> Iterator[int]:
        """Waits for one of these GPUs to be free of every run, and gives its index."""
        with self._opened() as descriptor:
            while True:
                for index, uuid in enumerate(uuids):
                    if _lock(descriptor, f"gpu {uuid}", wait=len(uuids) == 1):
                        yield index
                        return
                time.sleep(_RETRY_SECONDS)

    @contextmanager
    def cores(self, preferred: Sequence[int], count: int, wait: bool) -> Iterator[Cores]:
        """Free cores if there are enough. If not, waits for them or makes up the number with busy ones."""
        count = min(count, len(preferred))
        while True:
            with self._opened() as descriptor:
                free: list[int] = []
                for core in preferred:
                    if len(free) < count and _lock(descriptor, f"core {core}"):
                        free.append(core)
                if len(free) == count or not wait:
                    ids = [*free, *(core for core in preferred if core not in free)][:count]
                    yield Cores(tuple(ids), contended=free != list(preferred[:count]))
                    return
            time.sleep(_RETRY_SECONDS)

    @contextmanager
    def _opened(self) -> Iterator[int]:
        with suppress(FileExistsError):
            created = os.open(self._path, os.O_CREAT | os.O_EXCL | os.O_WRONLY)
            os.fchmod(created, 0o666)  # Every user's runs share the hardware, so they share the file.
            os.close(created)
        descriptor = os.open(self._path, os.O_RDWR | os.O_NOFOLLOW)
        try:
            yield descriptor
        finally:
            os.close(descriptor)


def _lock(descriptor: int, name: str, mode: int = fcntl.F_WRLCK, wait: bool = False) -> bool:
    request = struct.pack("hhqqi4x", mode, os.SEEK_SET, int(digest(name)[:14], 16), 1, 0)
    try:
        fcntl.fcntl(descriptor, fcntl.F_OFD_SETLKW if wait else fcntl.F_OFD_SETLK, request)
    except (BlockingIOError, PermissionError):
        return False
    return True
