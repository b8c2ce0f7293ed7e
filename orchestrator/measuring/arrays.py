"""Arrays in anonymous files, which children open by path and which vanish with the worker."""

import mmap
import os
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from orchestrator.model.arguments import Argument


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


@dataclass(frozen=True)
class StoredArray:
    layout: Argument
    path: str

    def bytes(self, writable: bool = False) -> np.ndarray:
        """The whole file, up to the end of its last page."""
        with Path(self.path).open("r+b" if writable else "rb") as file:
            access = mmap.PROT_READ | (mmap.PROT_WRITE if writable else 0)
            pages = mmap.mmap(file.fileno(), 0, mmap.MAP_SHARED | mmap.MAP_POPULATE, access)
        return np.frombuffer(pages, np.uint8)

    def array(self) -> Any:
        return as_array(self.layout, self.bytes())


def whole_pages(layout: Argument) -> int:
    return -(-max(layout.nbytes, 1) // mmap.PAGESIZE) * mmap.PAGESIZE


def as_array(layout: Argument, raw: Any) -> Any:
    """NumPy or CuPy bytes as the array that Python code sees: shaped, and without its padding."""
    padded = raw[: layout.nbytes].view(layout.dtype).reshape(layout.allocated_shape, order=layout.order)
    return padded[tuple(slice(length) for length in layout.shape)]


def as_scalar(argument: Argument) -> Any:
    return np.dtype(argument.dtype).type(argument.value)
