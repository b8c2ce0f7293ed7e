"""Accesses that must wait for others, as the PTX shows them: loads behind stores, and swaps that are retried.

What they cost depends on latencies and on the data, so the PTX gives them no share.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from analysis.explaining.causes import Cause, Side, against
from analysis.explaining.cuda_ptx import Instruction, read_kernel
from analysis.explaining.cuda_sides import launched_ptx
from analysis.explaining.cuda_suspects import GpuGap, per
from orchestrator.model.gpu_profiles import Operation, Site

# Each instruction of a kernel, with the position from which it may run again: its loop's start, or its own.
_Kernel = Sequence[tuple[Instruction, int]]


def aliasing(gpu: GpuGap) -> list[Cause]:
    """Only where both sides store the same in the same launches, so that little else can differ."""
    sides = gpu.gap.slow, gpu.gap.fast
    slow, fast = (list(_kernels(side)) for side in sides)
    shapes = [[(launch.grid, launch.block) for launch in launched_ptx(side)[1]] for side in sides]
    stored = [{one.place[2] for one in _accesses(kernels, "st")} for kernels in (slow, fast)]
    loads = [_accesses(kernels, "ld") for kernels in (slow, fast)]
    # `nc` marks a load of what the compiler knows that the kernel does not write.
    free = [per(sum("nc" in one.words for one in own), len(own)) for own in loads]
    # Unrolling changes that share too, but frees no line that was not free.
    is_freed = bool(_free_lines(loads[1]) - _free_lines(loads[0])) and free[0] < free[1]
    if shapes[0] != shapes[1] or stored[0] != stored[1] or not is_freed:
        return []
    cause = Cause(
        f"The pointers of {gpu.name} may alias, so its loads must wait for the stores before them.",
        (
            against(
                "loads that are known to be read-only", sides[0], f"{free[0]:.0%}", sides[1], f"{free[1]:.0%}"
            ),
        ),
        "Mark the pointers __restrict__, if their arrays never overlap.",
        kind="aliasing",
    )
    return _where_it_ran(gpu, cause, ["global"], [one for kernel in slow for one in _held_loads(kernel)])


def retries(gpu: GpuGap) -> list[Cause]:
    slow, fast = (
        [
            one
            for kernel in _kernels(side)
            for at, (one, start) in enumerate(kernel)
            if "cas" in one.words and start < at
        ]
        for side in (gpu.gap.slow, gpu.gap.fast)
    )
    cause = Cause(
        f"{gpu.name} repeats a compare-and-swap for as long as other threads get there first.",
        (against("compare-and-swap instructions in loops", gpu.gap.slow, len(slow), gpu.gap.fast, 0),),
        "Use the card's own operation, such as atomicAdd, or combine the values within a warp first.",
        kind="atomics",
    )
    return [] if fast else _where_it_ran(gpu, cause, ["atomic", "shared_atomic"], slow)


def _kernels(side: Side) -> Iterator[_Kernel]:
    ptx, launches = launched_ptx(side)
    for entry in dict.fromkeys(launch.entry for launch in launches):
        instructions, labels = read_kernel(ptx, side.evidence.device.kernels[entry].symbol)
        jumps = [
            (labels.get(one.operands[0], at), at)
            for at, one in enumerate(instructions)
            if one.words[0] == "bra"
        ]
        loops = [(start, end) for start, end in jumps if start < end]
        yield [
            (one, min((start for start, end in loops if start <= at <= end), default=at))
            for at, one in enumerate(instructions)
        ]


def _is_access(instruction: Instruction, name: str) -> bool:
    return instruction.words[0] == name and "global" in instruction.words


def _accesses(kernels: Sequence[_Kernel], name: str) -> list[Instruction]:
    return [one for kernel in kernels for one, _ in kernel if _is_access(one, name)]


def _free_lines(loads: Sequence[Instruction]) -> set[str]:
    return {one.place[2] for one in loads if "nc" in one.words}


def _held_loads(kernel: _Kernel) -> list[Instruction]:
    """Those that may follow a store, and may read what it wrote."""
    first = min((start for one, start in kernel if _is_access(one, "st")), default=len(kernel))
    return [one for one in _accesses([kernel[first:]], "ld") if "nc" not in one.words]


def _where_it_ran(
    gpu: GpuGap, cause: Cause, operations: Sequence[Operation], found: Sequence[Instruction]
) -> list[Cause]:
    """The cause at the busiest line of these instructions. Nothing if none of them ran."""
    lines = {one.place[:2] for one in found}

    def executed(site: Site) -> float:
        return site.executed * ((site.file, site.line) in lines)

    worst = gpu.slow.worst(operations, executed)
    if not (worst and executed(worst.site)):
        return []
    return [replace(cause, place=worst.site.place, source=worst.site.source)]
