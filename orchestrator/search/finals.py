"""Measures the leaders again before one is named: the best of many noisy times is partly luck."""

from collections.abc import Sequence
from dataclasses import replace

from orchestrator.errors import INTERNAL_ERROR
from orchestrator.model.points import Batch, Point
from orchestrator.model.settings import MeasureSettings
from orchestrator.search.standings import Standings, TriedPoint

FINALISTS = 8
_MAX_HEATS = 4


def final_settings(settings: MeasureSettings) -> MeasureSettings:
    """The final's settings: at least the default's rounds, so that a quick search ends with intervals."""
    usual = MeasureSettings()
    return replace(
        settings,
        min_rounds=max(settings.min_rounds, usual.min_rounds),
        max_rounds=max(settings.max_rounds, usual.max_rounds),
        energy=False,
        parallel=False,
    )


class Final:
    """One problem's final. Its first heat pairs the finalists with the baseline, the next with the leader."""

    def __init__(self, standings: Standings, settings: MeasureSettings) -> None:
        self.standings, self._settings = standings, final_settings(settings)
        baseline = standings.baseline
        self._baseline = baseline.point if baseline and not baseline.implausible else None
        self._ranking = standings.ranking()
        self.finalists = self._ranking[:FINALISTS]
        self.rejected: list[TriedPoint] = []  # `ok` at first, but failed or implausible this time
        self.heat: dict[Point, TriedPoint] = {}  # the last one, with ratios to the leader
        self.leader = self._baseline or next(iter(self._ranking), None)
        self.is_decided = not self._ranking
        self.is_abandoned = False  # after a fault of ours, which may have hit the best point
        self._heats = 0

    def next_heat(self) -> Batch:
        points = dict.fromkeys(filter(None, [self.leader, *self.finalists, self._baseline]))
        return Batch(tuple(points), self.leader, is_trial=True, measure=self._settings)

    def record(self, outcomes: Sequence[TriedPoint]) -> None:
        self._heats += 1
        self.heat = {outcome.point: outcome for outcome in outcomes if outcome.status == "ok"}
        if any(outcome.status == INTERNAL_ERROR for outcome in outcomes):
            self.leader, self.heat, self.is_decided, self.is_abandoned = None, {}, True, True
        elif failures := [outcome for outcome in outcomes if outcome.status != "ok"]:
            self._reject(self._to_blame(failures))
        elif implausible := [outcome for outcome in outcomes if outcome.implausible]:
            self._reject([replace(outcome, status="implausible") for outcome in implausible])
        elif (challenger := self._challenger()) and self._heats < _MAX_HEATS:
            self.leader = challenger
        else:
            self.is_decided = True

    def _challenger(self) -> Point | None:
        """The point that unseats the leader. After the first heat that takes proof, or equals would swap."""
        others = (outcome for point, outcome in self.heat.items() if point != self.leader)
        ahead = [o for o in others if (o.ratio.estimate if self._heats == 1 else o.ratio.hi) < 1]
        return min(ahead, key=lambda outcome: outcome.ratio.estimate).point if ahead else None

    def _to_blame(self, failures: list[TriedPoint]) -> list[TriedPoint]:
        """Who failed. Without a reference all are checked against the leader; the baseline is never wrong."""
        leader = self.heat.get(self.leader) if self.leader else None
        refuted = next((o for o in failures if o.point == self._baseline and o.status == "wrong"), None)
        if leader and refuted and not leader.is_checked:
            return [replace(refuted, point=leader.point)]
        return failures

    def _reject(self, failures: Sequence[TriedPoint]) -> None:
        """Drops failed finalists. The next in the ranking move up, and the final starts again."""
        self.rejected += failures
        failed = {outcome.point for outcome in self.rejected}
        self._baseline = None if self._baseline in failed else self._baseline
        self.finalists = [point for point in self._ranking if point not in failed][:FINALISTS]
        self.leader, self.heat, self._heats = self._baseline or next(iter(self.finalists), None), {}, 0
        if not self.finalists or len(self.rejected) > _MAX_HEATS * FINALISTS:
            self.leader, self.is_decided = None, True
