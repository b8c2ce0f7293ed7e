"""Turns what was measured into the store's rows."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median
from typing import Any

from orchestrator.errors import PointError
from orchestrator.measuring.rounds import Measurement
from orchestrator.measuring.runner import Job, Round, Runner
from orchestrator.model.calls import Amounts, Call
from orchestrator.model.points import Point
from orchestrator.model.rows import Row
from orchestrator.statistics.intervals import median_interval
from orchestrator.statistics.verdicts import compare_paired
from orchestrator.store.schema import BUSY_SWITCHES_PER_SECOND
from orchestrator.toolchains.cache import Build

_CHECK_NOTES = {
    "baseline": "checked against the baseline's output, for lack of a reference",
    "unchecked": "unchecked: there is no reference or other check for its output",
}


@dataclass(frozen=True)
class Heading:
    """What is known of a point's rows before it is measured."""

    point: Point
    baseline: Point | None
    regions: Sequence[str]
    facts: Mapping[str, Any]

    def values(self, region: str) -> dict[str, Any]:
        ids = {"point_id": self.point.id, "baseline_id": self.baseline.id if self.baseline else ""}
        stamp = {"region": region, "measured_at": time.time(), "verdict": "unclear"}
        return {**self.point.coordinates(), **ids, **stamp, **self.facts}


def occupancy_facts(build: Build, call: Call) -> dict[str, Any]:
    """Those of the least occupied launch. They need no GPU."""
    from orchestrator.evidence.occupancy import occupancy

    launches = call.launches if build.evidence else ()
    found = [occupancy(build.evidence, one.entry, math.prod(one.block), one.shared_bytes) for one in launches]
    least = min(filter(None, found), default=None)
    return {"occupancy": least[0], "occupancy_limit": least[1]} if least else {}


def failed_rows(heading: Heading, failure: PointError) -> list[Row]:
    outcome = {"status": failure.status, "message": failure.message, "error": getattr(failure, "error", None)}
    return [Row.from_columns(heading.values(region) | outcome) for region in heading.regions]


def measured_rows(heading: Heading, measurement: Measurement, baseline: Measurement | None) -> list[Row]:
    runner = measurement.runner
    heading = replace(heading, facts={**heading.facts, **runner.facts})
    if measurement.failure:
        return failed_rows(heading, measurement.failure)
    conditions = _conditions(measurement)
    if (baseline and baseline.failure) or len(measurement.rounds) < runner.job.settings.min_rounds:
        conditions["point_key"] = ""  # It lacks its pair or its interval, so it is never reused.
    notes = [*runner.notes, *_caveats(measurement, conditions)]
    rows = []
    for region in heading.regions:
        own = median_interval(measurement.medians[region])
        values = heading.values(region) | conditions | _rates(runner.job.call.work[region], own.estimate)
        values |= {"status": "ok", "time": own.estimate, "time_lo": own.lo, "time_hi": own.hi}
        series = {**runner.series, **_samples("sample", measurement.rounds, region)}
        missing_pair = []
        if measurement is baseline:
            bound = math.nan if math.isnan(own.lo) else 1.0
            values |= {"ratio": 1.0, "ratio_lo": bound, "ratio_hi": bound, "verdict": "baseline"}
        elif baseline and (pairs := measurement.pairs(baseline, region)):
            ratio, verdict = compare_paired(*pairs, runner.job.settings.threshold)
            verdict = _final_verdict(verdict, runner, baseline.runner)
            values |= {
                "ratio": ratio.estimate,
                "ratio_lo": ratio.lo,
                "ratio_hi": ratio.hi,
                "verdict": verdict,
            }
            series |= _samples("paired", baseline.rounds[: len(pairs[1])], region)
        else:
            missing_pair = [
                f"no ratio: its baseline {'has no time' if heading.baseline else 'is not in the sweep'}"
            ]
        rows.append(Row.from_columns(values | series | {"message": "; ".join([*notes, *missing_pair])}))
    return rows


def _final_verdict(timed: str, runner: Runner, baseline: Runner) -> str:
    if _is_same_code(runner.job, baseline.job):
        return "same"
    is_too_coarse = max(runner.resolution, baseline.resolution) > runner.job.settings.threshold
    return "unclear" if timed == "same" and is_too_coarse else timed


def _is_same_code(job: Job, other: Job) -> bool:
    """The same machine code, called in the same way in the same surroundings."""

    def surroundings(of: Job) -> object:
        toolchain = of.bench.workload.toolchains[of.point.toolchain]
        point, call = of.point, of.call
        program = (of.variant, of.bench.workload.names(point)) if of.variant.run else None
        libraries = sorted(found for name, found in of.build.dependencies.items() if ".so" in name)
        launches = (call.arguments, call.passed, call.entry, call.launches, of.variant.kind, program)
        return (
            point.kernel,  # Another kernel's inputs can differ although its manifest reads the same.
            point.device,
            point.threads,
            point.ranks,
            point.env,
            toolchain.env,
            toolchain.modules,
            libraries,
            launches,
        )

    same_hash = bool(job.build.code_hash) and job.build.code_hash == other.build.code_hash
    return job.settings.same_code and same_hash and surroundings(job) == surroundings(other)


def _conditions(measurement: Measurement) -> dict[str, Any]:
    job, rounds = measurement.runner.job, measurement.rounds
    clocks = [taken.gpu_clock_mhz for taken in rounds if taken.gpu_clock_mhz is not None]
    switches = [taken.context_switches for taken in rounds if taken.context_switches is not None]
    return {
        "rounds": len(rounds),
        "calls": rounds[-1].calls,
        "throttled": int(any(taken.throttled for taken in rounds)),
        "oversubscribed": int(job.point.threads * job.point.ranks > len(job.place.cores)),
        "shared_cores": int(job.place.shared),
        "interrupted": int(_was_interrupted(measurement)),
        "gpu_clock_mhz": median(clocks) if clocks else None,
        "context_switches": fmean(switches) if switches else None,
    }


def _caveats(measurement: Measurement, conditions: Mapping[str, Any]) -> list[str]:
    job = measurement.runner.job
    threads, cores = job.point.threads * job.point.ranks, len(job.place.cores)
    caveats = {
        "throttled: the GPU's clock stayed low while it was timed": conditions["throttled"],
        f"oversubscribed: {threads} threads on {cores} cores": conditions["oversubscribed"],
        "another run was measuring on this node": job.place.shared and not job.settings.share_node,
        "interrupted: other work took its core during most rounds": _was_interrupted(measurement),
        "measure.timeout left too few rounds": conditions["rounds"] < job.settings.min_rounds,
    }
    check = _CHECK_NOTES.get(measurement.runner.facts.get("checked_against", ""))
    return [note for note, holds in caveats.items() if holds] + ([check] if check else [])


def _was_interrupted(measurement: Measurement) -> bool:
    """A call that outlasts a time slice on a busy core is steadily slow, so no interval would show it."""

    def is_hit(taken: Round) -> bool:
        switches = (taken.context_switches or 0) / measurement.runner.job.point.threads
        seconds = median(next(iter(taken.times.values())))
        return switches * taken.calls >= 1 and switches / seconds > BUSY_SWITCHES_PER_SECOND

    return 2 * sum(map(is_hit, measurement.rounds)) > len(measurement.rounds)


def _rates(work: Amounts, seconds: float) -> dict[str, Any]:
    amounts = {"gflops": (work.flops, 1e9), "gbps": (work.bytes, 1e9), "item_rate": (work.items, 1.0)}
    rates = {name: amount / unit / seconds for name, (amount, unit) in amounts.items() if amount is not None}
    return {**rates, "item_unit": work.item_unit}


def _samples(table: str, rounds: Sequence[Round], region: str) -> dict[str, Sequence[Any]]:
    return {
        f"{table}_time": [seconds for taken in rounds for seconds in taken.times[region]],
        f"{table}_round": [index for index, taken in enumerate(rounds) for _ in taken.times[region]],
    }
