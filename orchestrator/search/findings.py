"""Turns a problem's standings and its final into the finding that the run stores."""

import math
from collections import Counter

from msgspec.structs import replace

from orchestrator.digest import digest
from orchestrator.model.findings import Finalist, ProblemFinding, RejectedFinalist
from orchestrator.search.finals import Final
from orchestrator.search.standings import Standings, TriedPoint

_UNSETTLED = "in the last heat, but the lead kept changing"


def mark_of(final: Final) -> str:
    """Identifies a final: equal only if the finalists' results are the same ones, not measured anew."""
    outcomes = final.standings.outcomes
    return digest([(point.id, outcomes[point].time.estimate) for point in final.finalists])


def result_of_final(final: Final) -> ProblemFinding:
    winner = final.heat.get(final.leader) if final.leader else None
    others = sorted((o for o in final.heat.values() if o is not winner), key=lambda o: o.ratio.estimate)
    baseline = final.heat.get(final.standings.baseline.point) if final.standings.baseline else None
    return ProblemFinding(
        winner=_finalist(winner) if winner else None,
        tied=tuple(_finalist(other) for other in others if other.verdict != "slower"),
        slower=tuple(_finalist(other) for other in others if other.verdict == "slower"),
        baseline=_finalist(baseline) if baseline else None,
        rejected=tuple(
            RejectedFinalist(o.point.id, o.point.label(), o.point.coordinates(), o.status, o.message)
            for o in final.rejected
        ),
        mark="" if final.is_abandoned else mark_of(final),
    )


def with_exploration(finding: ProblemFinding, standings: Standings) -> ProblemFinding:
    """Adds what this run tried. The final may be an earlier run's."""
    return replace(
        finding,
        problem=dict(standings.problem.coordinates),
        label=standings.problem.label(),
        space=standings.problem.point_count,
        tried=dict(Counter(tried.status for tried in standings.tried)),
        unchecked=len(standings.unchecked),
        implausible=sum(tried.implausible for tried in standings.tried),
        exhausted=standings.is_exhausted,
    )


def _finalist(measured: TriedPoint) -> Finalist:
    point, time, ratio = measured.point, measured.time, measured.ratio

    def stored(number: float) -> float | None:
        return None if math.isnan(number) else number

    return Finalist(
        point.id,
        point.label(),
        point.coordinates(),
        time=stored(time.estimate),
        time_lo=stored(time.lo),
        time_hi=stored(time.hi),
        ratio=stored(ratio.estimate),
        ratio_lo=stored(ratio.lo),
        ratio_hi=stored(ratio.hi),
        verdict=measured.verdict,
        verdict_note=_UNSETTLED if measured.verdict == "faster" else measured.verdict_note,
    )
