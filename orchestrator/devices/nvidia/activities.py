"""What the GPU and its driver did during one call, as it travels from the child to the worker."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple


class Activity(NamedTuple):
    sort: Literal["kernel", "copy", "fill", "call"]
    name: str  # a kernel's symbol, a copy's slower sort of memory, or a function of CUDA
    start: int  # nanoseconds
    end: int
    size: int = 0  # a kernel's blocks, or a transfer's bytes
    block_threads: int = 0
    registers: int = 0
    shared_bytes: int = 0
    local_bytes: int = 0  # of each thread

    @property
    def is_call(self) -> bool:
        return self.sort == "call"

    @property
    def seconds(self) -> float:
        return (self.end - self.start) * 1e-9


def total_seconds(activities: Iterable[Activity]) -> float:
    return sum(one.seconds for one in activities)


class Trace(NamedTuple):
    seconds: float
    activities: Sequence[Activity]  # in the order of their starts
