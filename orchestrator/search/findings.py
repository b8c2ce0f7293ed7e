"""What a search found, as the run's `search` attribute holds it."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

from orchestrator.digest import digest
from orchestrator.model.points import Point
from orchestrator.search.finals import Final
from orchestrator.search.standings import Outcome, Standings
from orchestrator.statistics.intervals import Interval

Finding = Mapping[str, Any]

BOUNDS = ("", "_lo", "_hi")


def mark_of(final: Final) -> str:
    """Equal only if the finalists' results are the same ones, not measured anew."""
    outcomes = final.standings.outcomes
    return digest([(point.id, outcomes[point].time.estimate) for point in final.finalists])


def exploration_of(standings: Standings) -> Finding:
    return {
        "problem": dict(standings.problem.coordinates),
        "label": standings.problem.label(),
        "space": standings.problem.point_count,
        "tried": dict(Counter(outcome.status for outcome in standings.tried)),
        "unchecked": len(standings.unchecked),
        "exhausted": standings.is_exhausted,
    }


def result_of_final(final: Final) -> Finding:
    winner = final.heat.get(final.leader) if final.leader else None
    others = sorted((o for o in final.heat.values() if o is not winner), key=lambda o: o.ratio.estimate)
    baseline = final.heat.get(final.standings.baseline.point) if final.standings.baseline else None
    return {
        "winner": winner and _timed(winner),
        "tied": [_timed(outcome) for outcome in others if not outcome.is_slower],
        "slower": [_timed(outcome) for outcome in others if outcome.is_slower],
        "baseline": baseline and _timed(baseline),
        "rejected": [_named(o.point) | {"status": o.status, "message": o.message} for o in final.rejected],
    }


def _named(point: Point) -> dict[str, Any]:
    return {"point_id": point.id, "label": point.label(), "coordinates": point.coordinates()}


def _timed(outcome: Outcome) -> dict[str, Any]:
    return _named(outcome.point) | _fields("time", outcome.time) | _fields("ratio", outcome.ratio)


def _fields(name: str, interval: Interval) -> dict[str, float | None]:
    """JSON has no NaN."""
    values = (interval.estimate, interval.lo, interval.hi)
    return {name + bound: None if math.isnan(v) else v for bound, v in zip(BOUNDS, values, strict=True)}
