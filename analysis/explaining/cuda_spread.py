"""Causes in how a launch spreads its work over the card: its grid, its blocks and their occupancy."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from analysis.explaining.causes import Cause, Side, against
from analysis.explaining.cuda_sides import working_seconds
from analysis.explaining.cuda_suspects import NOTABLE, GpuGap, Suspect, over
from analysis.explaining.cuda_usage import BANDWIDTH, BUSY, Usage, filled_lanes
from orchestrator.model.gpu_profiles import WARP, KernelProfile

OCCUPANCY_ADVICE = {
    "registers": "Cap the registers with --maxrregcount or __launch_bounds__, and watch for spills.",
    "shared memory": "Use less shared memory in each block, or more threads.",
    "block size": "Use blocks of 128 to 512 threads, in multiples of 32.",
    "barriers": "Use fewer named barriers.",
}
_RESIDENT_THREADS = 2048  # of a multiprocessor, at most
_BLOCK_START_CYCLES = 1.2  # The whole card starts one block in this time.


@dataclass(frozen=True)
class _Shape:
    kernel: KernelProfile
    usage: Usage
    side: Side

    @property
    def occupancy(self) -> float:
        stored = self.kernel.counters.occupancy if self.kernel.counters else self.side.number("occupancy")
        return stored if stored > 0 else 1.0

    @property
    def knows_occupancy(self) -> bool:
        return bool(self.kernel.counters) or self.side.number("occupancy") > 0

    @property
    def limit(self) -> str:
        return (
            self.kernel.counters.occupancy_limit
            if self.kernel.counters
            else str(self.side.row["occupancy_limit"])
        )

    @property
    def waves(self) -> float:
        """How many times its blocks fill the card."""
        fitting = self.occupancy * _RESIDENT_THREADS * filled_lanes(self.kernel) / self.kernel.block_threads
        resident = self.kernel.counters.resident_blocks if self.kernel.counters else 0
        return self.kernel.blocks / self.usage.multiprocessors / (resident or fitting)

    @property
    def supply(self) -> float:
        """The share of the card's threads that it can have running at once."""
        return min(self.waves, 1) * self.occupancy * filled_lanes(self.kernel)

    @property
    def evenness(self) -> float:
        """The mean work of a multiprocessor over the most, if all blocks are alike."""
        each = self.kernel.blocks / self.usage.multiprocessors
        return each / math.ceil(each)

    @property
    def active(self) -> float:
        return self.kernel.counters.active if self.kernel.counters else self.evenness

    @property
    def running(self) -> float:
        """The share of the card's threads that ran, on average."""
        counters = self.kernel.counters
        return (
            counters.active * counters.achieved_occupancy * filled_lanes(self.kernel)
            if counters
            else self.supply
        )

    @property
    def peak(self) -> float:
        """The share of its limit that the card's busiest unit reached."""
        if self.kernel.counters:
            return max(self.kernel.counters.limits.values())
        own = [part for part in self.usage.parts if part.kernel is self.kernel]
        needs = (
            sum(part.seconds for part in own if part.spent == spent)
            for spent in ("issue", "memory", "on chip")
        )
        return max(needs) * min(self.kernel.blocks / self.usage.multiprocessors, 1) / self.kernel.seconds

    @property
    def launch(self) -> str:
        return f"{self.kernel.blocks:,} of {self.kernel.block_threads:,} threads"


def spread_suspects(gpu: GpuGap) -> Iterator[Suspect]:
    """Each of the slower side's kernels is held against the faster side's namesake, or else its longest."""
    for kernel in gpu.slow.kernels if gpu.fast.kernels else ():
        other = next((one for one in gpu.fast.kernels if one.name == kernel.name), gpu.fast.kernels[0])
        if kernel.seconds and other.seconds and bool(kernel.counters) == bool(other.counters):
            slow, fast = _Shape(kernel, gpu.slow, gpu.gap.slow), _Shape(other, gpu.fast, gpu.gap.fast)
            yield from (_idle_card(slow, fast), _idle_lanes(slow, fast), _block_starts(slow, fast))


def _suspect(
    slow: _Shape, fast: _Shape, cause: tuple[str, str, str], seconds: float, factor: float
) -> Suspect:
    def both(what: str, name: str) -> str:
        shares = (f"{getattr(shape, name):.0%}" for shape in (slow, fast))
        return against(what, slow.side, next(shares), fast.side, next(shares))

    kind, summary, advice = cause
    evidence = [against("blocks", slow.side, slow.launch, fast.side, fast.launch)]
    if kind == "occupancy":
        evidence.append(both("occupancy", "occupancy"))
    if slow.kernel.counters:
        evidence += [
            both("time in which a multiprocessor has work", "active"),
            both("threads running", "running"),
        ]
    own = [part for part in slow.usage.parts if part.kernel is slow.kernel]
    where = max(own, key=lambda part: part.seconds, default=None)
    return Suspect(Cause(summary, tuple(evidence), advice, kind=kind), seconds, factor, where)


def _idle_card(slow: _Shape, fast: _Shape) -> Suspect:
    """More threads hide more latency, and more multiprocessors bring more units, up to the card's limits."""
    spreading = over(fast.active, slow.active)
    is_crowded = slow.peak > BUSY * slow.active or not slow.kernel.counters
    factor = max(over(fast.running, slow.running), spreading if is_crowded else 1)
    if not slow.knows_occupancy and slow.kernel.blocks >= slow.usage.multiprocessors:
        factor = spreading  # Its blocks may be all that fit, as those of a library's matrix product are.
    factor = min(factor, over(fast.peak if slow.kernel.counters else 1, slow.peak))
    return _suspect(
        slow, fast, _why_idle(slow, fast, math.sqrt(factor)), working_seconds(slow.kernel), factor
    )


def _why_idle(slow: _Shape, fast: _Shape, half: float) -> tuple[str, str, str]:
    """The first reason that gives at least `half` of the factor."""
    name, blocks, multiprocessors = slow.side.name, slow.kernel.blocks, slow.usage.multiprocessors
    has_less_supply = over(fast.supply, slow.supply) >= half
    if (
        has_less_supply
        and slow.kernel.block_threads <= WARP
        and (slow.waves >= 1 or filled_lanes(slow.kernel) < 0.5)
    ):
        return _small_blocks(slow)
    if (has_less_supply and slow.waves < 1) or over(min(fast.kernel.blocks, multiprocessors), blocks) >= half:
        return (
            "few_blocks",
            f"{name} launches too few blocks to fill the card: "
            f"{blocks:,} for {multiprocessors} multiprocessors.",
            "Launch several blocks for each multiprocessor: make them smaller, or give a thread less work.",
        )
    if has_less_supply:
        return (
            "occupancy",
            f"Fewer warps fit on a multiprocessor with {name}, so it hides less latency. "
            f"The limit is its {slow.limit}.",
            OCCUPANCY_ADVICE.get(slow.limit, ""),
        )
    if max(fast.evenness / slow.evenness, math.ceil(slow.waves) / max(slow.waves, 1)) >= max(half, NOTABLE):
        return (
            "tail_wave",
            f"The last wave of {name} leaves most of the card idle: "
            f"{blocks:,} blocks do not share out evenly among {multiprocessors} multiprocessors.",
            "Launch a multiple of the multiprocessors, or many smaller blocks.",
        )
    return (
        "imbalance",
        f"The work of {name} is uneven: a few warps or blocks go on while the rest of the card is idle.",
        "Share the long items among more threads, or start them first.",
    )


def _small_blocks(slow: _Shape) -> tuple[str, str, str]:
    return (
        "small_blocks",
        f"The blocks of {slow.side.name} are too small, at {slow.kernel.block_threads} threads: "
        "a multiprocessor starts and holds only so many, and each takes whole warps.",
        OCCUPANCY_ADVICE["block size"],
    )


def _idle_lanes(slow: _Shape, fast: _Shape) -> Suspect:
    """An empty lane costs an instruction as much as a full one, but no bandwidth."""
    counters = slow.kernel.counters
    seconds = working_seconds(slow.kernel) * (1 - (counters.limits[BANDWIDTH] if counters else 0))
    return _suspect(
        slow, fast, _small_blocks(slow), seconds, filled_lanes(fast.kernel) / filled_lanes(slow.kernel)
    )


def _block_starts(slow: _Shape, fast: _Shape) -> Suspect:
    kernel, seconds = slow.kernel, working_seconds(slow.kernel)
    starting = kernel.repeats * kernel.blocks * _BLOCK_START_CYCLES / slow.usage.hertz
    cause = (
        "many_blocks",
        f"{slow.side.name} launches so many blocks, with so little work, that starting them takes the time.",
        "Launch only the blocks that have work, or let each thread loop over several elements.",
    )
    is_small = kernel.block_threads <= 2 * WARP and kernel.block_threads < fast.kernel.block_threads
    # Blocks start while others work, so this costs time only where it is nearly all of it.
    bound = seconds if starting * NOTABLE > seconds else 0
    return _suspect(
        slow, fast, _small_blocks(slow) if is_small else cause, bound, kernel.blocks / fast.kernel.blocks
    )
