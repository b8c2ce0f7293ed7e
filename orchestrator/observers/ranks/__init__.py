"""`measure.parallel`: a pass that splits the time of MPI ranks into computing, communicating and waiting."""

from collections.abc import Iterator, Sequence

from orchestrator.model.observations import RankShares
from orchestrator.observers.base import BatchObserver, Found, TimedPoint, WholeProgram


class RankObserver(BatchObserver):
    observation = RankShares

    def observe_batch(self, points: Sequence[TimedPoint]) -> Iterator[tuple[TimedPoint, Found]]:
        for point in points:
            runner = point.runner
            if runner.settings.parallel and isinstance(runner, WholeProgram) and runner.starts_ranks:
                found: Found = {}
                with point.turn():
                    found = _observe(runner, point)
                yield point, found


def _observe(runner: WholeProgram, point: TimedPoint) -> Found:
    from orchestrator.observers.preloading import optional_pass
    from orchestrator.observers.ranks.probing import typical_pass

    found: Found = {}
    with optional_pass(runner, "rank shares"):
        found, caveats = typical_pass(runner, point.times)
        for caveat in caveats:
            runner.note(caveat)
    return found
