"""Decides what each point of a batch is checked against, and has it checked."""

from dataclasses import replace

from orchestrator.errors import WrongOutputError
from orchestrator.kinds.shared.array_runner import ArrayRunner, CheckRequest
from orchestrator.kinds.shared.arrays import ArraySet
from orchestrator.kinds.shared.runner import Round, Runner, SelfCheckingRunner
from orchestrator.measuring.checking import check_outputs
from orchestrator.measuring.problems import ProblemCache
from orchestrator.model.arguments import Argument


class Verifier:
    """Serves one batch, whose baseline comes first."""

    def __init__(self, problems: ProblemCache) -> None:
        self._problems = problems
        self._kept: dict[Runner, ArraySet] = {}  # the outputs of a point that has no reference

    def verify(self, runner: Runner, baseline: Runner | None, samples: int) -> Round:
        """Raises PointError unless its output is right. It takes `samples` samples on the way."""
        if isinstance(runner, SelfCheckingRunner):
            return runner.check(baseline, samples)
        assert isinstance(runner, ArrayRunner)
        problem = self._problems.get(runner.point.kernel, runner.call)
        runner.inputs, runner.checked_against = problem.inputs, "reference"
        expected, outputs = problem.expected, problem.outputs
        if (
            expected is None
            and baseline in self._kept
            and runner.call.outputs
            and _solve_same(runner, baseline)
        ):
            expected, runner.checked_against = self._kept[baseline], "baseline"
        if expected is None:
            runner.checked_against = "unchecked"
            if baseline is None:
                outputs = self._kept[runner] = ArraySet(runner.call.outputs)
        request = CheckRequest(outputs, expected, self._problems.tokens(), samples)
        try:
            return _checked(runner, request)
        except WrongOutputError:
            if not runner.distrust_arrays():
                raise
        return _checked(runner, request)


def _checked(runner: ArrayRunner, request: CheckRequest) -> Round:
    checked = runner.run_checked(request)
    if checked.error is None:
        wanted = None if request.expected is None else request.expected.arrays
        runner.error = check_outputs(request.outputs.arrays, wanted, runner.call.tolerance)
    else:
        runner.error = checked.error
    runner.set_pace(checked)
    return checked.first


def _solve_same(one: Runner, other: Runner) -> bool:
    return one.point.kernel == other.point.kernel and _logical_arguments(one) == _logical_arguments(other)


def _logical_arguments(runner: Runner) -> list[Argument]:
    """The kernel's own arguments, whatever their layout in memory."""
    own = runner.call.arguments[: runner.call.own_argument_count]
    return [replace(argument, pitch=0, order="C") for argument in own]
