"""Recordings from an H100: ncu's pages and CUPTI's traces of benchmarks/slowdowns/gpu, and more traces."""

import json
import lzma
import random
import re
from functools import cache
from pathlib import Path

import msgspec

from orchestrator.devices.nvidia.activities import Activity, Trace
from orchestrator.model.gpu_profiles import INSPECTOR, GpuProfile
from orchestrator.model.sources import SourceFile, Sources
from orchestrator.observers.nsight.kernels import as_activity, kernel_profiles
from orchestrator.observers.nsight.report import read_code, read_launches
from orchestrator.observers.nsight.timeline import summed
from tests.analysis.explaining.gpu_runs import explained
from tests.support import REPOSITORY

RECORDED = json.loads(lzma.decompress(Path(__file__).with_name("h100-recordings.json.xz").read_bytes()))
FIRST_CAUSES = {
    "thread-per-row": ("coalescing", "add.cu:4"),
    "tile-padding": ("bank_conflicts", "flip.cu:8"),
    "mixed-processes": ("divergence", "step.cu:9"),
    "atomic-total": ("atomics", "total.cu:2"),
    "largest-blocks": ("few_blocks", "settle.cu:5"),
    "wide-indices": ("integer_divisions", "gather.cu:4"),
    "promoted-exponent": ("double_precision", "power.cu:3"),
    "constant-operands": ("constant_memory", "dot.cu:10"),
    "idle-blocks": ("many_blocks", "twice.cu:2"),
    "half-warp-blocks": ("small_blocks", "smooth.cu:3"),
    "pairwise-sums": ("unfused_kernels", "the kernel cupy_add__float32_float32_float32"),
    "launch-per-chunk": ("launches", ""),
    "read-each-index": ("synchronisation", ""),
    "malloc-in-call": ("allocation", ""),
    "wait-for-each": ("synchronisation", ""),
    "pageable-copies": ("copies", ""),
    "copies-in-pieces": ("copies", ""),
    "one-stream": ("no_overlap", ""),
    "no-graph": ("launches", ""),
    "host-loop": ("host_work", ""),
}


@cache
def profile(case, variant, no_counters=""):
    recorded, folder = RECORDED[case][variant], REPOSITORY / "benchmarks/slowdowns/gpu" / case
    files = {path.name: SourceFile(path.read_bytes(), "", False, 0) for path in folder.glob("*.cu")}
    counted = [] if no_counters else read_launches(recorded.get("raw", ""))
    launches, timeline = map(as_activity, counted), None
    if "trace" in recorded:
        trace = Trace(recorded["trace"][0], [Activity(*fields) for fields in recorded["trace"][1]])
        launches, timeline = [one for one in trace.activities if one.sort == "kernel"], summed(trace)
    kernels = kernel_profiles(
        launches, counted, read_code(recorded.get("source", ())), Sources((case,), files)
    )
    return GpuProfile(kernels=kernels, timeline=timeline, no_counters=no_counters)


def side(case, variant, time=None, **options):
    found = msgspec.to_builtins(profile(case, variant, **options))
    return {
        "time": time or RECORDED[case][variant]["time"],
        "inspection": {"inspector": INSPECTOR, "found": found},
    }


def test_each_slowdown_is_named_with_its_line(lab):
    findings = explained(lab, {case: (side(case, "reported"), side(case, "fixed")) for case in RECORDED})
    firsts = {case: finding["causes"][0] for case, finding in findings.items()}
    assert {case: (cause["kind"], cause["place"]) for case, cause in firsts.items()} == FIRST_CAUSES
    assert all(cause["basis"] == "inferred" and cause["share"] > 0.6 for cause in firsts.values())
    assert firsts["atomic-total"]["source"] == "atomicAdd(total, a[blockIdx.x * blockDim.x + threadIdx.x]);"
    assert "8 for 132 multiprocessors" in firsts["largest-blocks"]["summary"]
    assert "launches: 512 with `reported`, 1 with `fixed`" in firsts["launch-per-chunk"]["evidence"]
    passes, _, stall, *limits = firsts["tile-padding"]["evidence"]
    assert "32 passes, where 1 would do" in passes
    assert "queue to shared memory" in stall
    assert ["82% of the L1 cache" in limits[0], "83% of the memory bandwidth" in limits[1]] == [True, True]


def test_what_both_sides_do_or_what_is_too_small_is_no_cause(lab):
    conflicts, fixed = side("tile-padding", "reported"), side("tile-padding", "fixed")
    pairs = {
        "both": ({**conflicts, "time": 2 * conflicts["time"]}, conflicts),
        "small": ({**conflicts, "time": 50 * fixed["time"]}, fixed),
        "reversed": ({**fixed, "time": 2 * conflicts["time"]}, conflicts),
    }
    findings = explained(lab, pairs)
    assert [finding["causes"] for finding in findings.values()] == [[], [], []]
    assert any(note.startswith("Main stall:") for note in findings["both"]["notes"])


def test_a_trace_gives_causes_without_counters_and_the_reason_is_given_once(lab):
    cases = ("launch-per-chunk", "read-each-index")
    pairs = {
        c: tuple(side(c, variant, no_counters="denied") for variant in ("reported", "fixed")) for c in cases
    }
    findings = explained(lab, pairs)
    assert [findings[c]["causes"][0]["kind"] for c in cases] == ["launches", "synchronisation"]
    assert sum("without counters: denied" in note for f in findings.values() for note in f["notes"]) == 1


def without(found, names):
    """A side's profile in which these counters read 0, and these instructions or stalls never occur."""
    if isinstance(found, list | tuple):
        return [without(one, names) for one in found if one.get("operation") not in names]
    if not isinstance(found, dict):
        return found
    absent = {"counters": None, "timeline": None}
    return {
        key: absent.get(key, type(value)()) if key in names else without(value, names)
        for key, value in found.items()
    }


def test_no_rule_fails_or_prints_nan_where_a_side_has_none_of_something(lab):
    counters = profile("atomic-total", "reported").kernels[0].counters
    names = [
        *(name for name in counters.__struct_fields__ if name != "limits"),
        *counters.limits,
        *("executed", "threads", "transactions", "ideal", "stalls", "selected", "long_scoreboard", "wait"),
        *("global", "atomic", "shared", "other", "counters", "timeline", "kernels", "repeats", "busy"),
    ]
    chance, pairs = random.Random(13), {}
    for number, case in enumerate(list(RECORDED) * 4):
        sides = side(case, "reported"), side(case, "fixed")
        lost = chance.sample(names, chance.choice([1, 4, 12]))
        for one in chance.sample(sides, chance.choice([1, 2])):
            one["inspection"]["found"] = without(one["inspection"]["found"], lost)
        pairs[f"{case}-{number}"] = sides
    pairs["no-loads"] = side("atomic-total", "reported"), side("atomic-total", "fixed")
    for one in pairs["no-loads"]:
        one["inspection"]["found"] = without(one["inspection"]["found"], ["global", "long_scoreboard"])
    findings = explained(lab, pairs)
    assert findings["no-loads"]["causes"][0]["kind"] == "atomics"
    for finding in findings.values():
        assert not re.search(r"(?i)\b(nan|inf|infinity)\b", json.dumps([finding["causes"], finding["notes"]]))
        assert all(0 < cause["share"] <= 1 for cause in finding["causes"])


def traced(time, kernel_time, blocks, threads, copy_time=0.0):
    """A Python function's side, of which there is only a trace."""
    shape = {"launches": 1, "repeats": 1, "blocks": blocks, "block_threads": threads}
    copies = {"pageable": {"count": 1, "seconds": copy_time, "bytes": 1 << 24}} if copy_time else {}
    busy = kernel_time + copy_time
    found = {
        "kernels": [{"name": "k", "seconds": kernel_time, **shape}],
        "timeline": {"seconds": busy, "busy": busy, "copies": copies, "driver": {}},
        "no_counters": "denied",
    }
    return {"time": time, "inspection": {"inspector": INSPECTOR, "found": found}}


def test_a_trace_takes_no_full_card_for_idle_and_no_slow_copy_for_overlap(lab):
    pairs = {
        "full": (traced(2e-3, 2e-3, 132, 384), traced(1e-3, 1e-3, 4096, 256)),
        "idle": (traced(8e-3, 8e-3, 16, 384), traced(1e-3, 1e-3, 4096, 256)),
        "serial": (traced(1.4e-3, 5e-4, 4096, 256, 9e-4), traced(1e-3, 1e-4, 4096, 256, 1.3e-3)),
    }
    kinds = {name: [c["kind"] for c in found["causes"]] for name, found in explained(lab, pairs).items()}
    assert kinds == {"full": [], "idle": ["few_blocks"], "serial": []}
