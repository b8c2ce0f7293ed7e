"""Causes in how and where the points ran, rather than in their code."""

from collections.abc import Callable, Iterator

from analysis.explaining.causes import Cause, Gap, Side, against
from orchestrator.statistics.formatting import format_seconds, three_digits

_SWITCH_SECONDS = 5e-6  # About what one context switch costs.
_MISS_SECONDS = 1e-8  # About what one overlapped last-level cache miss costs.
_OWN_EVENT_SECONDS = 5e-6  # About the most that timing each launch by itself adds to a call on a GPU.


def hardware_causes(slow: Side, fast: Side) -> Iterator[Cause]:
    """Reasons that make a comparison of the code beside the point."""
    for column, what in (("device_name", "hardware"), ("ran_on", "place of execution")):
        if slow.row[column] and fast.row[column] and slow.row[column] != fast.row[column]:
            yield Cause(
                "The two ran on different hardware.",
                (against(what, slow, slow.row[column], fast, fast.row[column]),),
                "Check that the build has an offload target." if slow.row[column] == "host" else "",
                kind="hardware",
            )
            return


def timing_causes(gap: Gap) -> Iterator[Cause]:
    slow, fast = gap.slow, gap.fast
    clocks = slow.number("gpu_clock_mhz"), fast.number("gpu_clock_mhz")
    if (slow.row["throttled"] and not fast.row["throttled"]) or clocks[0] < 0.95 * clocks[1]:
        yield Cause(
            f"The GPU {'was throttled' if slow.row['throttled'] else 'had a lower clock'} while "
            f"{slow.name} ran.",
            (_both("GPU clock in MHz", "gpu_clock_mhz", slow, fast),) if clocks[0] > 0 else (),
            "Measure again with resume=false once the GPU is cool. If it recurs, "
            "this code reaches the power limit.",
            kind="throttling",
        )
    if slow.row["oversubscribed"] and not fast.row["oversubscribed"]:
        yield Cause(
            f"{slow.name} has more threads than cores, so they take turns.",
            (against("threads", slow, slow.row["threads"], fast, fast.row["threads"]),),
            "Use no more threads than cores.",
            kind="oversubscription",
        )
    if _is_timed_launch_by_launch(gap):
        yield Cause(
            f"Each launch of {slow.name} is timed by itself, which adds microseconds. Those of {fast.name} "
            "run back to back.",
            (_both("time", "time", slow, fast, format_seconds),),
            "Compare the two at a size where a few microseconds do not matter.",
            kind="timing_method",
        )
    if _covers("context_switches", _SWITCH_SECONDS, gap):
        yield Cause(
            f"{slow.name} is switched off its core more often: its threads sleep, "
            "or other work takes the core.",
            (_both("context switches a call", "context_switches", slow, fast),),
            "Set OMP_WAIT_POLICY=active if the threads sleep; otherwise measure on a quiet node.",
            kind="context_switches",
        )
    if _covers("cache_misses", _MISS_SECONDS, gap):
        yield Cause(
            f"{slow.name} misses the cache more often.",
            (_both("cache misses a call", "cache_misses", slow, fast),),
            "Walk memory in order, or work in tiles that fit the cache.",
            kind="cache_misses",
        )


def counter_causes(gap: Gap) -> Iterator[Cause]:
    """What the counters say when the code gives no reason."""
    slow, fast = gap.slow, gap.fast
    if slow.number("instructions") > 1.1 * _for_equal_work("instructions", gap):
        yield Cause(
            f"{slow.name} executes more instructions.",
            (
                _both("instructions a call", "instructions", slow, fast),
                _both("cycles a call", "cycles", slow, fast),
            ),
            kind="instructions",
        )


def _is_timed_launch_by_launch(gap: Gap) -> bool:
    """Whether only the slower side is OpenCL's, and loses no more than its way of timing can add."""
    slow, fast = gap.slow.row, gap.fast.row
    return bool(
        slow["toolchain"] == "opencl"
        and fast["toolchain"] in ("nvrtc", "nvcc", "python")
        and fast["calls"] > 1
        and slow["device_kind"] == fast["device_kind"] == "gpu"
        and slow["time"] - fast["time"] <= _OWN_EVENT_SECONDS
    )


def _for_equal_work(column: str, gap: Gap) -> float:
    """The faster side's value, had it as much to do as the slower. The sides of a cliff differ in size."""
    growth = gap.slow.number("time") / gap.fast.number("time") / gap.ratio if gap.is_cliff else 1.0
    return growth * gap.fast.number(column)


def _covers(column: str, seconds_each: float, gap: Gap) -> bool:
    """Whether one side has twice as many events, and enough to account for a good part of the lost time."""
    one, other = gap.slow.number(column), _for_equal_work(column, gap)
    lost = gap.slow.number("time") - _for_equal_work("time", gap)
    return one > 2 * other and (one - other) * seconds_each > 0.2 * lost


def _both(what: str, column: str, slow: Side, fast: Side, form: Callable[[float], str] = three_digits) -> str:
    return against(what, slow, form(slow.number(column)), fast, form(fast.number(column)))
