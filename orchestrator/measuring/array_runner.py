"""What kernels with `args` share: their problem, what they are checked against, and their pace."""

import math
from abc import abstractmethod
from dataclasses import replace
from functools import cached_property

from orchestrator.measuring.checking import check_outputs
from orchestrator.measuring.problems import ArraySet, Problem
from orchestrator.measuring.runner import Job, Round, Runner
from orchestrator.model.arguments import Argument
from orchestrator.model.calls import Call

# Intervals come from the spread between rounds, so slow kernels spend their time on rounds, not samples.
_SAMPLING_SECONDS_PER_ROUND = 0.005


class ArrayRunner(Runner):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.kept_outputs: ArraySet | None = None
        self.calls = 0
        self._samples = job.settings.samples

    @cached_property
    def problem(self) -> Problem:
        return self.job.lane.problems.get(self.job.point.kernel, self.job.call)

    @abstractmethod
    def run_checked(self, samples: int, expected: ArraySet | None) -> tuple[Round, float, float]:
        """Finds the calls per sample. Returns the round, the output's error, and the seconds of one call.

        If `kept_outputs` is set, the outputs go there.
        """

    @abstractmethod
    def run_samples(self, samples: int) -> Round: ...

    def check(self, baseline: Runner | None, samples: int) -> Round:
        outputs = [argument for argument in self.job.call.arguments if argument.is_output]
        expected, against = self.problem.expected, "reference"
        if expected is None and outputs and isinstance(baseline, ArrayRunner) and self._solves_same(baseline):
            expected, against = baseline.kept_outputs, "baseline"
        if expected is None:
            against = "unchecked"
            self.kept_outputs = ArraySet(outputs) if baseline is None else None
        self.facts["checked_against"] = against
        first, self.facts["error"], seconds = self.run_checked(samples, expected)
        self.calls = first.calls
        fitting = math.ceil(_SAMPLING_SECONDS_PER_ROUND / max(seconds * self.calls, 1e-9))
        self._samples = min(self._samples, fitting)
        self.round_cost = seconds * self.calls * (self._samples + 1)
        return first

    def run_round(self) -> Round:
        return self.run_samples(self._samples)

    @property
    def host_outputs(self) -> ArraySet:
        """Where a child on the host leaves its outputs."""
        return self.problem.outputs if self.kept_outputs is None else self.kept_outputs

    def check_host_outputs(self, expected: ArraySet | None) -> float:
        wanted = None if expected is None else expected.arrays
        return check_outputs(self.host_outputs.arrays, wanted, self.job.call.tolerance)

    def _solves_same(self, other: "ArrayRunner") -> bool:
        same_kernel = self.job.point.kernel == other.job.point.kernel
        return same_kernel and _logical_arguments(self.job.call) == _logical_arguments(other.job.call)


def _logical_arguments(call: Call) -> list[Argument]:
    """The kernel's own arguments, whatever their layout in memory."""
    own = call.arguments[: call.own_argument_count]
    return [replace(argument, pitch=0, order="C") for argument in own]
