"""An anonymous file, which children open by path and which vanishes with this process."""

import ctypes
import os
import weakref

_LIBC = ctypes.CDLL(None, use_errno=True)
_CLOSE_ON_EXEC = 1


def memory_descriptor(name: str) -> int:
    """Opens a file in memory. Pythons that were built for an old C library lack `os.memfd_create`."""
    descriptor: int = _LIBC.memfd_create(name.encode(), _CLOSE_ON_EXEC)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


class MemoryFile:
    """`path` is valid while this object lives."""

    def __init__(self, size: int = 0) -> None:
        descriptor = memory_descriptor("orchestrator")
        weakref.finalize(self, os.close, descriptor)
        os.ftruncate(descriptor, size)
        self.path = f"/proc/{os.getpid()}/fd/{descriptor}"
        self._descriptor = descriptor

    def text(self) -> str:
        return os.pread(self._descriptor, os.fstat(self._descriptor).st_size, 0).decode(errors="replace")
