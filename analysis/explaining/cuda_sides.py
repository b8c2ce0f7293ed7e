"""The usage of one side on a GPU: from its counters, or else from its launches and its PTX."""

import math
from collections.abc import Iterator, Mapping

import msgspec
from msgspec.structs import replace

from analysis.explaining.causes import Side
from analysis.explaining.cuda_usage import SPECIAL_SLOTS, Part, Spent, Usage, counted_parts
from analysis.explaining.cuda_warps import count_sites
from orchestrator.model.evidence import unpacked
from orchestrator.model.gpu_profiles import GpuProfile, KernelProfile, Operation, Site, StoredLaunch
from orchestrator.model.nodes import Device

LAUNCH_SECONDS = 1.5e-6  # An empty kernel takes this long on the GPU.
_REPLAY_SLACK = 1.5
_MOST_STRETCH = 8  # Time beyond this many times the least is not put down to any instruction.
_OPEN_STRETCH = 2  # The same where it may have gone to the turns of a loop, which the data decides.
_SCHEDULERS = 4  # of a multiprocessor
_ATOMIC_CYCLES = 3.5  # for each atomic operation on one address, on the whole card
# A multiprocessor's cycles for each transaction, and for each instruction that has none.
_TRANSACTION_CYCLES: Mapping[Operation, tuple[Spent, float]] = {
    "global": ("memory", 1),
    "local": ("memory", 1),
    "shared": ("on chip", 1),
    "constant": ("on chip", 2),
}
_INSTRUCTION_CYCLES: Mapping[Operation, tuple[Spent, float]] = {
    "shared_atomic": ("on chip", 100),
    "barrier": ("barrier", 2),
    "fence": ("fence", 100),
}


def counted_usage(side: Side, profile: GpuProfile, card: Device) -> Usage:
    """Kernels and copies that took longer under the profiler than the whole call are scaled down to it."""
    seconds = side.number("time")
    busy = profile.timeline.busy if profile.timeline else sum(kernel.seconds for kernel in profile.kernels)
    scale = min(seconds / (busy or seconds), 1)
    kernels = [replace(kernel, seconds=kernel.seconds * scale) for kernel in profile.kernels]
    parts = [
        part
        for kernel in kernels
        if kernel.counters
        for part in counted_parts(kernel, kernel.counters, working_seconds(kernel))
    ]
    timeline = profile.timeline
    if timeline:
        copies = {name: replace(one, seconds=one.seconds * scale) for name, one in timeline.copies.items()}
        timeline = replace(timeline, copies=copies)
    return Usage(seconds, kernels, parts, card.multiprocessors, _hertz(card), timeline)


def working_seconds(kernel: KernelProfile) -> float:
    """Without the cost of its launches, and the time that it took only when it was not being counted."""
    counted = kernel.repeats * kernel.counters.seconds * _REPLAY_SLACK if kernel.counters else math.inf
    return max(min(kernel.seconds, counted) - kernel.launches * LAUNCH_SECONDS, 0)


def launched_ptx(side: Side) -> tuple[str, list[StoredLaunch]]:
    """Its PTX and the launches of one call. Both are empty if either is not stored."""
    ptx = side.evidence.device.ptx_with_lines
    if not (ptx and side.row.get("launches")):
        return "", []
    return unpacked(ptx).decode(), msgspec.json.decode(side.row["launches"], type=list[StoredLaunch])


def estimated_usage(side: Side, card: Device) -> Usage | None:
    """Each launch gets a part of the call's time by the least that it needs. None without its PTX."""
    evidence, seconds = side.evidence.device, side.number("time")
    ptx, launches = launched_ptx(side)
    if not launches:
        return None
    needs, most_stretch, is_whole = {}, _MOST_STRETCH, True
    for launch in dict.fromkeys(launches):
        built = evidence.kernels[launch.entry]
        sites, has_open_loop, is_cut_short = count_sites(ptx, built.symbol, launch)
        is_whole &= not is_cut_short
        most_stretch = _OPEN_STRETCH if has_open_loop else most_stretch
        if built.local_bytes == 0:  # The assembler has found registers for its arrays after all.
            sites = [site for site in sites if site.operation != "local"]
        needs[launch] = [need for site in sites for need in _needs(site, math.prod(launch.grid), card)]
    least = {launch: LAUNCH_SECONDS + sum(need[2] for need in own) for launch, own in needs.items()}
    total = sum(least[launch] for launch in launches)
    kernels, parts = [], []
    for launch, own in needs.items():
        count = launches.count(launch)
        kernel = KernelProfile(
            name=launch.entry,
            launches=count,
            repeats=count,
            seconds=seconds * count * least[launch] / total,
            blocks=math.prod(launch.grid),
            block_threads=math.prod(launch.block),
        )
        kernels.append(kernel)
        parts += [
            Part(kernel, site, spent, need * count * min(seconds / total, 1)) for site, spent, need in own
        ]
    kernels.sort(key=lambda kernel: kernel.seconds, reverse=True)
    stretch = min(max(seconds / total, 1), most_stretch)
    return Usage(seconds, kernels, parts, card.multiprocessors, _hertz(card), None, True, stretch, is_whole)


def _needs(site: Site, blocks: int, card: Device) -> Iterator[tuple[Site, Spent, float]]:
    """The seconds that a site needs of each unit, on the multiprocessors that have blocks."""
    rate = _hertz(card) * min(blocks, card.multiprocessors)
    if site.operation == "global" and site.transactions <= site.executed:
        # Single sectors take no bandwidth to speak of, but a multiprocessor issues only one a cycle.
        yield site, "issue", site.executed / rate
        return
    yield (
        site,
        "issue",
        site.executed * (SPECIAL_SLOTS if site.operation == "special" else 1) / _SCHEDULERS / rate,
    )
    if site.operation == "atomic":
        yield site, "memory", site.transactions * _ATOMIC_CYCLES / _hertz(card)
    for amount, costs in ((site.transactions, _TRANSACTION_CYCLES), (site.executed, _INSTRUCTION_CYCLES)):
        if site.operation in costs:
            spent, cycles = costs[site.operation]
            yield site, spent, amount * cycles / rate


def _hertz(card: Device) -> float:
    return card.cycles_per_second / card.multiprocessors
