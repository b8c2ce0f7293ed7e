"""The runner of a kind whose arguments we make, and whose outputs measuring judges."""

import math
from abc import abstractmethod
from collections.abc import Collection
from dataclasses import dataclass

from orchestrator.kinds.shared.arrays import ArraySet
from orchestrator.kinds.shared.runner import PlacedPoint, Round, Runner
from orchestrator.kinds.shared.tools import WorkerTools

# Intervals come from the spread between rounds, so slow kernels spend their time on rounds, not samples.
_SAMPLING_SECONDS_PER_ROUND = 0.005


@dataclass(frozen=True)
class CheckRequest:
    outputs: ArraySet  # where to leave them
    expected: ArraySet | None  # for a device that can compare them where they lie
    live: Collection[str]  # the tokens of the inputs that are still worth keeping on a device
    samples: int  # to take on the way


@dataclass(frozen=True)
class CheckedCall:
    first: Round
    seconds: float  # of one call
    error: float | None = None  # if the device found the outputs right, and so did not send them


class ArrayRunner(Runner):
    inputs: ArraySet  # Measuring sets them before the first call.

    def __init__(self, tools: WorkerTools, placed: PlacedPoint) -> None:
        super().__init__(tools, placed)
        self.calls = 0  # in one sample
        self._samples = self.settings.samples

    @abstractmethod
    def run_checked(self, request: CheckRequest) -> CheckedCall:
        """Warms up, finds the calls per sample, and makes a call on poisoned outputs."""

    @abstractmethod
    def run_samples(self, samples: int) -> Round: ...

    def distrust_arrays(self) -> bool:
        """After a wrong result: true if an earlier point may have spoilt its arrays, now made anew."""
        return False

    def set_pace(self, checked: CheckedCall) -> None:
        self.calls = checked.first.calls
        fitting = math.ceil(_SAMPLING_SECONDS_PER_ROUND / max(checked.seconds * self.calls, 1e-9))
        self._samples = min(self._samples, fitting)
        self.round_cost = checked.seconds * self.calls * (self._samples + 1)

    def run_round(self) -> Round:
        return self.run_samples(self._samples)
