"""Decides what each point of a batch is checked against, and has it checked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from orchestrator.errors import InputWrittenError, PointError, WrongOutputError
from orchestrator.kinds.shared.array_runner import ArrayRunner, CheckedCall, CheckRequest
from orchestrator.kinds.shared.arrays import ArraySet
from orchestrator.kinds.shared.runner import Round, Runner, SelfCheckingRunner
from orchestrator.measuring.answers import Answer, Check
from orchestrator.measuring.checking import check_outputs
from orchestrator.measuring.problems import ProblemArrays, ProblemCache
from orchestrator.measuring.whole_work import WholeWork

_GROSS_ERROR = 0.01  # A race with a smaller one could pass a second check by luck.
_KEEPS = "it is right only for the inputs of its first call, so it keeps what it made of them"


class FaultyBaselineError(Exception):
    """A point's check has shown that its baseline is the wrong one."""

    def __init__(self, failure: PointError) -> None:
        self.failure = failure


class Verifier:
    """Serves one batch, whose baseline comes first."""

    def __init__(self, problems: ProblemCache) -> None:
        self.whole_work = WholeWork()
        self._problems = problems
        self._answers: dict[Runner, Answer] = {}  # of a point that has no reference
        self._lone_answer: Answer | None = None

    def compile_ahead(self, runners: Sequence[Runner]) -> None:
        """Has points that compile in their first call do so together. Their checks report what fails."""
        able = [runner for runner in runners if isinstance(runner, ArrayRunner) and len(runners) > 1]
        for runner in able:
            with suppress(PointError):
                self._give_inputs(runner)
                runner.start_compiling()
        for runner in able:
            runner.finish_compiling()

    def verify(self, runner: Runner, baseline: Runner | None, samples: int) -> Round:
        """Raises PointError unless its output is right. It takes `samples` samples on the way."""
        if isinstance(runner, SelfCheckingRunner):
            return runner.check(baseline, samples)
        assert isinstance(runner, ArrayRunner)
        problem = self._give_inputs(runner)
        answer, runner.checked_against = problem.answer, "reference"
        if answer is None and baseline in self._answers and _solve_same(runner, baseline):
            answer, runner.checked_against = self._answers[baseline], "baseline"
        request, check = CheckRequest(problem.outputs, self._problems.tokens(), samples), None
        if answer:
            request, check = _against(answer, runner, request)
        else:
            runner.checked_against = "unchecked"
            request = request if baseline else replace(request, outputs=ArraySet(runner.call.outputs))
        try:
            checked = _checked_again_if_in_doubt(runner, request, check)
        except WrongOutputError as failure:
            if failure.error > _GROSS_ERROR and runner.call.has_random_input:
                self._look_for_kept_result(failure, runner, baseline, request, check)
            raise
        if check and check.weakness:
            runner.note(check.weakness)
        if not (answer or baseline) and (runner.call.outputs or checked.returned):
            self._answers[runner] = Answer(problem.inputs, request.outputs, checked.returned)
        runner.set_pace(checked)
        self.whole_work.examine(runner, checked.probe)
        return checked.first

    def _give_inputs(self, runner: ArrayRunner) -> ProblemArrays:
        problem = self._problems.get(runner.point.kernel, runner.call)
        runner.call = problem.completed(runner.call)
        runner.inputs, runner.other_inputs = problem.inputs, problem.other_inputs
        return problem

    def _look_for_kept_result(
        self,
        failure: WrongOutputError,
        runner: ArrayRunner,
        baseline: Runner | None,
        request: CheckRequest,
        check: Check | None,
    ) -> None:
        """Raises for the point, or for its baseline, if it is right only before it has seen other inputs."""
        if _passes_alone(runner, request, check):
            raise WrongOutputError(f"{_KEEPS}: {failure.message}", failure.error) from None
        if runner.checked_against == "baseline":
            assert isinstance(baseline, ArrayRunner)
            self._lone_answer = self._lone_answer or _answer_alone(baseline, request)
            runner.take_device()
            # The point may pass by luck, so the baseline must also have changed its answer.
            has_changed = not self._answers[baseline].agrees_with(self._lone_answer, baseline.call)
            if has_changed and _passes_alone(runner, *_against(self._lone_answer, runner, request)):
                raise FaultyBaselineError(WrongOutputError(_KEEPS, failure.error)) from None


def _answer_alone(baseline: ArrayRunner, request: CheckRequest) -> Answer:
    outputs = ArraySet(baseline.call.outputs)
    try:
        baseline.take_device()
        with _alone(baseline):
            returned = baseline.run_checked(CheckRequest(outputs, request.live, 0)).returned
    except PointError as failure:
        raise FaultyBaselineError(failure) from None
    return Answer(baseline.inputs, outputs, returned)


def _checked_again_if_in_doubt(
    runner: ArrayRunner, request: CheckRequest, check: Check | None
) -> CheckedCall:
    try:
        return _checked(runner, request, check)
    except WrongOutputError:
        if not runner.distrust_arrays():
            raise
    return _checked(runner, request, check)


def _against(answer: Answer, runner: Runner, request: CheckRequest) -> tuple[CheckRequest, Check]:
    check = answer.check_for(runner.call)
    margins = {name: expectation.margin for name, expectation in check.expectations.items()}
    expected = answer.for_device if runner.place.device.kind == "gpu" else answer.outputs
    return replace(request, expected=expected, margins=margins), check


@contextmanager
def _alone(runner: ArrayRunner) -> Iterator[None]:
    """Code that is loaded inside sees none but the main inputs."""
    others, runner.other_inputs = runner.other_inputs, runner.inputs
    runner.distrust_arrays()
    try:
        yield
    finally:
        runner.other_inputs = others
        runner.distrust_arrays()


def _passes_alone(runner: ArrayRunner, request: CheckRequest, check: Check | None) -> bool:
    with suppress(PointError), _alone(runner):
        _checked(runner, request, check)
        return True
    return False


def _checked(runner: ArrayRunner, request: CheckRequest, check: Check | None) -> CheckedCall:
    checked = _run_restoring_what_it_writes(runner, request)
    if checked.error is not None:
        runner.error = checked.error
    elif check:
        runner.error = check.error_of(runner.call, request.outputs, checked.returned)
    else:
        check_outputs({**request.outputs.arrays, **checked.returned}, None)
    return checked


def _run_restoring_what_it_writes(runner: ArrayRunner, request: CheckRequest) -> CheckedCall:
    """The arrays of `make_args` have no intent, so each function shows its own."""
    while True:
        try:
            return runner.run_checked(request)
        except InputWrittenError as error:
            if not runner.call.make_args:
                raise
            own = (replace(a, intent="scratch") if a.name == error.name else a for a in runner.call.arguments)
            runner.call = replace(runner.call, arguments=tuple(own))


def _solve_same(one: Runner, other: Runner) -> bool:
    return problem_of(one) == problem_of(other)


def problem_of(runner: Runner) -> object:
    """Equal for the same inputs, whatever their layout in memory."""
    call = runner.call
    own = (replace(a, pitch=0, order="C", lead=0) for a in call.arguments[: call.own_argument_count])
    return runner.point.kernel, call.input_names, tuple(own)
