"""Ownership of a node's hardware, across threads, workers and runs.

Each lock is one byte of one empty file, and the system releases it when its holder dies. Runs do not wait for
each other's cores, since one may have started the other. Each can tell that another was at work.
"""

import fcntl
import os
import struct
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from orchestrator.digest import digest

_RETRY_SECONDS = 0.005
_FLOCK = struct.Struct("hhqqi4x")
_AT_WORK = 1 << 56  # From here on, each run has a byte that it holds while it builds or measures.


@dataclass(frozen=True)
class Cores:
    ids: tuple[int, ...]
    contended: bool  # other measurements were running on this node


class NodeLocks:
    def __init__(self, run_id: str) -> None:
        self._run_id, self._own_byte = run_id, _AT_WORK + 1 + _byte(run_id)
        # Not $TMPDIR, which batch systems make private to each job.
        folder = "/tmp" if os.access("/tmp", os.W_OK) else tempfile.gettempdir()
        self._path = Path(folder, "kernel-orchestrator.locks")

    @contextmanager
    def node(self, alone: bool) -> Iterator[None]:
        """Within a run, a CPU measurement is alone on its node; builds and GPU measurements share it."""
        with self._opened() as descriptor:
            lock_name(descriptor, f"run {self._run_id}", fcntl.F_WRLCK if alone else fcntl.F_RDLCK, wait=True)
            self._go_to_work(descriptor)
            yield

    def watch_for_others(self) -> Callable[[], bool]:
        """Gives a test of whether another run has built or measured here since now.

        It is for whoever has the node alone: any work that begins meanwhile is then another run's.
        """
        began, was_busy = self._glance()

        def has_met_others() -> bool:
            latest, is_busy = self._glance()
            return was_busy or is_busy or latest != began

        return has_met_others

    @contextmanager
    def any_gpu(self, uuids: Sequence[str]) -> Iterator[int]:
        """Waits for one of these GPUs to be free of every run, and gives its index."""
        with self._opened() as descriptor:
            while True:
                for index, uuid in enumerate(uuids):
                    if lock_name(descriptor, f"gpu {uuid}", wait=len(uuids) == 1):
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
                    if len(free) < count and lock_name(descriptor, f"core {core}"):
                        free.append(core)
                if len(free) == count or not wait:
                    self._go_to_work(descriptor)
                    ids = [*free, *(core for core in preferred if core not in free)][:count]
                    yield Cores(tuple(ids), contended=free != list(preferred[:count]))
                    return
            time.sleep(_RETRY_SECONDS)

    def _go_to_work(self, descriptor: int) -> None:
        request = _FLOCK.pack(fcntl.F_RDLCK, os.SEEK_SET, self._own_byte, 1, 0)
        fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, request)
        os.utime(descriptor)  # Work that is over by the time another run looks leaves this trace.

    def _glance(self) -> tuple[int, bool]:
        """When work last began on this node, and whether another run is at work now."""
        before, after = (_AT_WORK, self._own_byte - _AT_WORK), (self._own_byte + 1, 0)
        with self._opened() as descriptor:
            began = os.fstat(descriptor).st_mtime_ns
            requests = (_FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, *extent, 0) for extent in (before, after))
            answers = [fcntl.fcntl(descriptor, fcntl.F_OFD_GETLK, request) for request in requests]
        return began, any(_FLOCK.unpack(answer)[0] != fcntl.F_UNLCK for answer in answers)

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


def _byte(name: str) -> int:
    return int(digest(name)[:14], 16)


def lock_name(descriptor: int, name: str, mode: int = fcntl.F_WRLCK, wait: bool = False) -> bool:
    """Locks the byte of an open file that stands for this name. False if another holds it."""
    request = _FLOCK.pack(mode, os.SEEK_SET, _byte(name), 1, 0)
    try:
        fcntl.fcntl(descriptor, fcntl.F_OFD_SETLKW if wait else fcntl.F_OFD_SETLK, request)
    except (BlockingIOError, PermissionError):
        return False
    return True
