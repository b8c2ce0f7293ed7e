"""`blame=true`: after the sweep, a search for each pair of flag sets that differed."""

import math
from collections.abc import Iterable
from typing import Any

from orchestrator.blame.cluster_bench import ClusterBench, outcome_of, with_intervals
from orchestrator.blame.search import Blame, find_blame, worth_searching
from orchestrator.blame.trials import TIMING_EFFECTS, Outcome
from orchestrator.driver.results import Result
from orchestrator.driver.session import Session
from orchestrator.planning.points import Point
from orchestrator.statistics.formatting import format_ratio

_FAULTS = ("wrong", "crashed")


def run_blame(session: Session) -> list[str]:
    """Stores each finding as it is made, and returns lines for the terminal."""
    measure = session.plan.workload.measure
    records, lines = [], []
    for result, baseline in _suspects(session.recorder.results, undecided=with_intervals(measure) != measure):
        bench, whole = ClusterBench(session, baseline, result.region), outcome_of(result)
        if whole.effect == "unclear":
            whole = bench.compare(result.point.flags)
        if whole.effect in (*TIMING_EFFECTS, *_FAULTS):
            session.progress.tell(f"Looking for the guilty flag in {result.point.label()}")
            blame = find_blame(bench, baseline.flags, result.point.flags, whole)
            records.append(_record(result, baseline, whole, blame))
            session.recorder.set_finding("blame", list(records))
            lines += _lines(result, baseline, whole, blame)
    return lines or [
        "Blame: no pair that differs by several flags, or by -O or fast math, showed a difference."
    ]


def _suspects(results: Iterable[Result], undecided: bool) -> list[tuple[Result, Point]]:
    """One for each distinct machine code and effect: at the size where it is biggest, with the fewest flags."""
    results = list(results)
    sound = {result.point: result for result in results if result.status == "ok"}
    effects = (*_FAULTS, *TIMING_EFFECTS, *(["unclear"] if undecided else []))
    chosen: dict[object, tuple[Result, Point]] = {}
    for result in sorted(results, key=_urgency):
        point, baseline, effect = result.point, result.baseline, outcome_of(result).effect
        if effect not in effects or baseline not in sound or baseline != point._replace(flags=baseline.flags):
            continue
        keys = [
            (baseline._replace(size=0), result.region, effect, name)
            for name in (point.flags, result.code_hash or point.flags)
        ]
        if worth_searching(baseline.flags, point.flags) and not any(key in chosen for key in keys):
            chosen.update(dict.fromkeys(keys, (result, baseline)))
    return list({id(suspect[0]): suspect for suspect in chosen.values()}.values())


def _urgency(result: Result) -> tuple[float, int, int]:
    """Faults are cheapest to find at a small size."""
    difference = abs(math.log(result.ratio)) if result.ratio > 0 else math.inf
    return -difference, result.point.size, len(result.point.flags)


def _record(result: Result, baseline: Point, whole: Outcome, blame: Blame) -> dict[str, Any]:
    point, ratio = result.point, (blame.outcome or whole).ratio
    numbers = {"ratio": ratio.estimate, "ratio_lo": ratio.lo, "ratio_hi": ratio.hi}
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
        lines.append(f"  guilty: {' together with '.join(blame.culprits)}{measured and f', {measured}'}")
    if blame.parts:
        lines.append(f"  within that: {' together with '.join(blame.parts)}")
    return [
        *lines,
        *(f"  {note}" for note in blame.notes),
        f"  timed comparisons: {blame.timed}; builds: {blame.builds}",
    ]
