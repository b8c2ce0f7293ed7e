"""Why one GPU build is slower than another, where gcc made either from OpenACC or OpenMP regions."""

from collections.abc import Iterator

from analysis.explaining.causes import Cause, Side, against
from analysis.explaining.cuda_causes import instruction_counts, longer_code, spills

_LEVELS = ("gang", "worker", "vector")
_SPILL_ADVICE = "Split the region, so that fewer values are alive at once."


def offload_causes(slow: Side, fast: Side) -> list[Cause]:
    causes = list(_unoptimised(slow, fast)) or [*_mapping(slow, fast), *spills(slow, fast, _SPILL_ADVICE)]
    return causes or list(longer_code(slow, fast))


def _unoptimised(slow: Side, fast: Side) -> Iterator[Cause]:
    are_offloaded = slow.evidence.device.ptx_target and fast.evidence.device.ptx_target
    if are_offloaded and slow.level in ("", "-O0") and fast.level not in ("", "-O0"):
        counts = [instruction_counts(side).instructions for side in (slow, fast)]
        lengths = [against("GPU instructions", slow, counts[0], fast, counts[1])] if all(counts) else []
        yield Cause(
            f"The offloaded regions of {slow.name} are not optimised.",
            (*lengths, f"its command has {slow.level or 'no -O flag'}"),
            "Build with -O2 or higher: -g alone means no optimisation.",
            kind="unoptimised",
        )


def _levels(side: Side) -> set[str]:
    return {level for loop in side.evidence.loops for level in _LEVELS if level in loop.parallel}


def _mapping(slow: Side, fast: Side) -> Iterator[Cause]:
    """A level of parallelism that no loop of the slower build uses."""
    lost = [level for level in _LEVELS if level in _levels(fast) - _levels(slow)]
    # Gangs and vector lanes fill a GPU without workers.
    if slow.evidence.loops and set(lost) - {"worker"}:
        used = [" ".join(level for level in _LEVELS if level in _levels(side)) for side in (slow, fast)]
        loop = slow.evidence.loops[0] if len(slow.evidence.loops) == 1 else None
        yield Cause(
            f"No loop of {slow.name} has {' or '.join(lost)} parallelism, so part of the GPU is idle.",
            (against("parallelism", slow, used[0] or "none", fast, used[1]),),
            "Use `parallel loop` or `independent` where the turns are independent.",
            loop.place if loop else "",
            loop.source if loop else "",
            kind="parallel",
        )
