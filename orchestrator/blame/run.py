"""`blame=true`: after the sweep, a search for each pair of flag sets that differed."""

import math
from collections.abc import Sequence
from typing import Any

from orchestrator.blame.cluster_tester import ClusterTester, outcome_of, with_intervals
from orchestrator.blame.search import Blame, find_blame, worth_searching
from orchestrator.blame.trials import TIMING_EFFECTS, Outcome
from orchestrator.driver.results import Result
from orchestrator.driver.session import Session
from orchestrator.model.points import Point
from orchestrator.statistics.formatting import format_ratio

_FAULTS = ("wrong", "crashed")


def run_blame(session: Session) -> list[str]:
    """Stores each finding as it is made, and returns lines for the terminal."""
    measure = session.plan.workload.measure
    records, lines = [], []
    for result, baseline in _suspects(session.recorder.results, undecided=with_intervals(measure) != measure):
        tester, whole = ClusterTester(session, baseline, result.region), outcome_of(result)
        if whole.effect == "unclear":
            whole = tester.compare(result.point.flags)
        if whole.effect in (*TIMING_EFFECTS, *_FAULTS):
            session.progress.tell(f"Looking for the guilty flag in {result.point.label()}")
            blame = find_blame(tester, baseline.flags, result.point.flags, whole)
            records.append(_record(result, baseline, whole, blame))
            session.recorder.set_finding("blame", list(records))
            lines += _lines(result, baseline, whole, blame)
    return lines or [
        "Blame: no pair that differs by several flags, or by -O or fast math, showed a difference."
    ]


def _suspects(results: Sequence[Result], undecided: bool) -> list[tuple[Result, Point]]:
    """Each flag set once, at the size where it differs most. Of those with equal code, the shortest."""
    sound = {result.point for result in results if result.status == "ok"}
    effects = (*_FAULTS, *TIMING_EFFECTS, *(["unclear"] if undecided else []))
    by_flags: dict[object, tuple[Result, Point]] = {}
    for result in sorted(results, key=_urgency):
        point, baseline, effect = result.point, result.baseline, outcome_of(result).effect
        if effect in effects and baseline in sound and baseline == point._replace(flags=baseline.flags):
            by_flags.setdefault((point._replace(size=0), result.region, effect), (result, baseline))
    by_code: dict[object, tuple[Result, Point]] = {}
    for result, baseline in sorted(by_flags.values(), key=lambda pair: len(pair[0].point.flags)):
        code = result.code_hash or result.point.flags
        by_code.setdefault(
            (baseline._replace(size=0), result.region, outcome_of(result).effect, code), (result, baseline)
        )
    suspects = [pair for pair in by_code.values() if worth_searching(pair[1].flags, pair[0].point.flags)]
    return sorted(suspects, key=lambda pair: _urgency(pair[0]))


def _urgency(result: Result) -> tuple[float, int]:
    """Faults come first, and are cheapest to find at a small size."""
    return -abs(math.log(result.ratio)) if result.ratio > 0 else -math.inf, result.point.size


def _record(result: Result, baseline: Point, whole: Outcome, blame: Blame) -> dict[str, Any]:
    point, ratio = result.point, (blame.outcome or whole).ratio
    numbers = {"ratio": ratio.estimate, "ratio_lo": ratio.lo, "ratio_hi": ratio.hi}
    numbers["share"] = math.log(ratio.estimate) / math.log(whole.ratio.estimate)
    return {
        **point.coordinates(),
        "region": result.region,
        "point_id": point.id,
        "baseline_id": baseline.id,
        "baseline_flags": baseline.flags,
        "effect": whole.effect,
        "culprits": list(blame.culprits),
        "parts": list(blame.parts),
        "guilty_flags": blame.flags,
        **{
            name: value if blame.outcome and math.isfinite(value) else None for name, value in numbers.items()
        },
        "notes": list(blame.notes),
        "timed": blame.timed,
        "builds": blame.builds,
    }


def _lines(result: Result, baseline: Point, whole: Outcome, blame: Blame) -> list[str]:
    effect = f"{whole.effect} than" if whole.effect in TIMING_EFFECTS else f"{whole.effect}, unlike"
    lines = [f"Blame: {result.point.label()} is {effect} {baseline.flags or 'no flags'}"]
    if blame.outcome:
        ratio = blame.outcome.ratio
        measured = format_ratio(ratio.estimate, ratio.lo, ratio.hi)
        lines.append(f"  guilty: {', '.join(blame.culprits)}{measured and f': {measured}'}")
    if blame.parts:
        lines.append(f"  opened up: {', '.join(blame.parts)}")
    return [
        *lines,
        *(f"  {note}" for note in blame.notes),
        f"  timed comparisons: {blame.timed}; builds: {blame.builds}",
    ]
