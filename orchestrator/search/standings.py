"""What is known of one problem's points, and which of them lead."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from orchestrator.model.points import Point
from orchestrator.model.results import Result
from orchestrator.search.problems import SearchProblem
from orchestrator.statistics.intervals import Interval
from orchestrator.statistics.ranking import Contender, drift_free_time, rank
from orchestrator.statistics.verdicts import judge


@dataclass(frozen=True)
class TriedPoint:
    """A point's results as one. A program with several regions counts by their sum."""

    point: Point
    status: str
    message: str
    time: Interval
    ratio: Interval
    is_slower: bool
    is_checked: bool
    reused: bool
    code_key: str


def outcomes_of(results: Iterable[Result], threshold: float) -> list[TriedPoint]:
    by_point = defaultdict(list)
    for result in results:
        by_point[result.point].append(result)
    return [_outcome(regions, threshold) for regions in by_point.values()]


def _outcome(regions: Sequence[Result], threshold: float) -> TriedPoint:
    first = regions[0]
    times = [(r.time, r.time_lo, r.time_hi) for r in regions]
    shares = [r.time / r.ratio for r in regions]  # the baseline's times
    ratios = [(r.ratio * s, r.ratio_lo * s, r.ratio_hi * s) for r, s in zip(regions, shares, strict=True)]
    ratio = Interval(*(sum(column) / sum(shares) for column in zip(*ratios, strict=True)))
    return TriedPoint(
        first.point,
        first.status,
        first.message,
        Interval(*map(sum, zip(*times, strict=True))),
        ratio,
        any(r.verdict == "slower" for r in regions) and judge(ratio, ratio, threshold) == "slower",
        first.checked_against != "unchecked",
        first.reused,
        first.code_key,
    )


@dataclass(eq=False)
class Standings:
    problem: SearchProblem
    baseline: TriedPoint | None = None  # None unless it is `ok`
    outcomes: dict[Point, TriedPoint] = field(default_factory=dict)
    is_exhausted: bool = False

    @property
    def tried(self) -> list[TriedPoint]:
        return [outcome for outcome in self.outcomes.values() if outcome.status != "skipped"]

    @property
    def unchecked(self) -> list[TriedPoint]:
        """The points that lack a check. Without a reference, the baseline is right by definition."""
        others = (outcome for outcome in self.outcomes.values() if outcome is not self.baseline)
        return [outcome for outcome in others if outcome.status == "ok" and not outcome.is_checked]

    def score(self, outcome: TriedPoint) -> float:
        """The seconds by which it is ranked; infinite for a failure."""
        if outcome.status != "ok":
            return math.inf
        baseline_time = self.baseline.time.estimate if self.baseline else math.nan
        return drift_free_time(outcome.time.estimate, outcome.ratio.estimate, outcome.ratio.lo, baseline_time)

    def ranking(self) -> list[Point]:
        """The correct points, best first. One stands for all that are the same code."""
        correct = [
            o for o in self.outcomes.values() if o.status == "ok" and (o.is_checked or o is self.baseline)
        ]
        if self.unchecked and not any(outcome.is_checked for outcome in correct):
            return []
        paired = self.baseline is not None
        contenders = [
            Contender(
                None,
                paired,
                o.time.estimate,
                o.ratio.estimate,
                o.ratio.lo,
                o.code_key,
                o.point.flags,
                o is self.baseline,
            )
            for o in correct
        ]
        return [correct[alike[0]].point for alike in rank(contenders)]
