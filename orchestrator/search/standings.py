"""What is known of one problem's points, and which of them lead."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median

from orchestrator.model.points import Point
from orchestrator.model.results import Result
from orchestrator.search.problems import SearchProblem
from orchestrator.statistics.intervals import Interval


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
    code_hash: str


def outcomes_of(results: Iterable[Result]) -> list[TriedPoint]:
    by_point = defaultdict(list)
    for result in results:
        by_point[result.point].append(result)
    return list(map(_outcome, by_point.values()))


def _outcome(regions: Sequence[Result]) -> TriedPoint:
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
        ratio.lo > 1 and any(result.verdict == "slower" for result in regions),
        first.checked_against != "unchecked",
        first.reused,
        first.code_hash,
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
        """Seconds. Paired rounds cancel drift, but a single round's ratio only adds the baseline's noise."""
        if outcome.status != "ok":
            return math.inf
        if self.baseline and not math.isnan(outcome.ratio.lo):
            return outcome.ratio.estimate * self.baseline.time.estimate
        return outcome.time.estimate

    def ranking(self) -> list[Point]:
        """The correct points, best first. The shortest of the flag sets with one code stands for all."""
        alike = defaultdict(list)
        for point, outcome in self.outcomes.items():
            if outcome.status == "ok" and (outcome.is_checked or outcome is self.baseline):
                alike[point._replace(flags=outcome.code_hash or point.flags)].append(outcome)
        if self.unchecked and not any(outcome.is_checked for group in alike.values() for outcome in group):
            return []
        groups = sorted(alike.values(), key=lambda group: median(map(self.score, group)))
        return [
            min(group, key=lambda o: (o is not self.baseline, len(o.point.flags), o.point.flags)).point
            for group in groups
        ]
