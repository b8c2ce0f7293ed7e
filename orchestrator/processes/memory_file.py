"""An anonymous file, which children open by path and which vanishes with this process."""

import os
import weakref


class MemoryFile:
    """`path` is valid while this object lives."""

    def __init__(self, size: int = 0) -> None:
        descriptor = os.memfd_create("orchestrator")
        weakref.finalize(self, os.close, descriptor)
        os.ftruncate(descriptor, size)
        self.path = f"/proc/{os.getpid()}/fd/{descriptor}"
        self._descriptor = descriptor

    def text(self) -> str:
        return os.pread(self._descriptor, os.fstat(self._descriptor).st_size, 0).decode(errors="replace")
