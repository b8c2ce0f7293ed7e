"""Where one side's time went on a GPU: each site of each kernel, with its part of the time."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from orchestrator.model.gpu_profiles import WARP, KernelCounters, KernelProfile, Operation, Site, Timeline

# What a warp spends its time on: issuing, or waiting for the caches and the card's memory, for the
# multiprocessor's own memories, for other warps, for a fence or for instructions.
Spent = Literal["issue", "memory", "on chip", "barrier", "fence", "fetch"]

ATOMIC_UNIT, BANDWIDTH, ISSUE = "busiest atomic unit", "memory bandwidth", "instruction issue"
L1, L2 = "L1 cache and shared memory", "L2 cache"
BUSY = 0.5  # A unit with this much of its peak sets the pace.
_STALLS: Mapping[str, Spent] = {
    **dict.fromkeys(("long_scoreboard", "lg_throttle", "tex_throttle", "drain"), "memory"),
    **dict.fromkeys(("short_scoreboard", "mio_throttle"), "on chip"),
    "barrier": "barrier",
    "membar": "fence",
    "no_instructions": "fetch",
}
_UNITS: Mapping[str, Spent] = {BANDWIDTH: "memory", L2: "memory", "constant cache": "on chip"}
_SECTORS_A_CYCLE = 4
_FENCE_SECTORS = 8
SPECIAL_SLOTS = 8  # of the scheduler, for which a special function keeps its unit busy


class Part(NamedTuple):
    kernel: KernelProfile
    site: Site
    spent: Spent
    seconds: float  # in one call


@dataclass(frozen=True)
class Usage:
    """`parts` come from counters or, if `is_estimate`, from the least time that the instructions need."""

    seconds: float  # of a call, as it was timed
    kernels: Sequence[KernelProfile]  # the longest first
    parts: Sequence[Part]
    multiprocessors: int
    hertz: float
    timeline: Timeline | None = None
    is_estimate: bool = False
    stretch: float = 1.0  # An estimate's parts may take this many times their least.
    is_whole: bool = True  # An estimate may be of only the start of a long launch.

    @property
    def launches(self) -> int:
        return sum(kernel.launches for kernel in self.kernels)

    @property
    def moved_bytes(self) -> float:
        """To and from the card's memory."""
        return self.reading(lambda counters: counters.device_bytes)

    @property
    def uncounted(self) -> float:
        """The seconds of its copies, and of the kernels that have no parts."""
        counted = {id(part.kernel) for part in self.parts}
        copies = self.timeline.copies.values() if self.timeline else ()
        return sum(one.seconds for one in self.kernels if id(one) not in counted) + sum(
            one.seconds for one in copies
        )

    def time(self, operations: Collection[Operation] = (), spent: Collection[Spent] = ()) -> float:
        """The seconds of these operations, spent in these ways. None of either means all."""
        return self.stretch * sum(part.seconds for part in self._chosen(operations, spent))

    def count(self, field: str, *operations: Operation) -> float:
        """The total of a site's field in one call."""
        sites = self._chosen(operations, ["issue"])  # Every site has one such part.
        return sum(getattr(part.site, field) * part.kernel.repeats for part in sites)

    def reading(self, read: Callable[[KernelCounters], float]) -> float:
        """The total of a reading for each launch."""
        return sum(read(kernel.counters) * kernel.repeats for kernel in self.kernels if kernel.counters)

    def busy(self, unit: str) -> float:
        """The seconds that a unit would need at its peak."""
        return self.reading(lambda counters: counters.limits[unit] * counters.seconds)

    def worst(
        self, operations: Collection[Operation] = (), by: Callable[[Site], float] | None = None
    ) -> Part | None:
        """The site with the most time, or with the most of what `by` gives."""
        totals: dict[int, float] = {}
        parts = list(self._chosen(operations, ["issue"] if by else ()))
        for part in parts:
            amount = by(part.site) * part.kernel.repeats if by else part.seconds
            totals[id(part.site)] = totals.get(id(part.site), 0) + amount
        return max(parts, key=lambda part: totals[id(part.site)], default=None)

    def _chosen(self, operations: Collection[Operation], spent: Collection[Spent]) -> Iterator[Part]:
        return (
            part
            for part in self.parts
            if part.site.operation in (operations or [part.site.operation])
            and part.spent in (spent or [part.spent])
        )


def filled_lanes(kernel: KernelProfile) -> float:
    """The share of its warps' lanes for which its blocks have threads."""
    return kernel.block_threads / (-(-kernel.block_threads // WARP) * WARP)


def counted_parts(kernel: KernelProfile, counters: KernelCounters, seconds: float) -> Iterator[Part]:
    """Splits a kernel's seconds.

    A warp seldom waits at the instruction that is to blame. So the samples only say how the time was spent,
    and each way's time goes to the sites by what they asked of the units behind it.
    """
    shares, sites = _spread(counters), counters.sites
    demands: dict[Spent, list[float]] = {
        "memory": _memory_demands(counters),
        "on chip": [_on_chip_cycles(site, counters) for site in sites],
        "barrier": [site.executed * (site.operation == "barrier") for site in sites],
        "fence": [site.executed * (site.operation == "fence") for site in sites],
        "fetch": [site.stalls.get("no_instructions", 0) for site in sites],
        "issue": [site.executed * _issue_cost(site, counters) for site in sites],
    }
    # Accesses to the card's memory and special functions pass through the same queues.
    capacity = counters.cycles * counters.multiprocessors
    others: dict[Spent, float] = {
        "memory": sum(_sectors(site) for site in sites) / _SECTORS_A_CYCLE,
        "issue": counters.limits["special function units"] * capacity,
    }
    queued, total = shares["on chip"], sum(demands["on chip"]) + sum(others.values()) or 1
    for spent, cycles in others.items():
        shares[spent] += queued * cycles / total
        shares["on chip"] -= queued * cycles / total
    for spent, amounts in demands.items():
        total = sum(amounts) or 1
        for site, amount in zip(sites, amounts, strict=True):
            if amount or spent == "issue":
                yield Part(kernel, site, spent, seconds * shares[spent] * amount / total)


def _spread(counters: KernelCounters) -> dict[Spent, float]:
    """The shares of the time. A unit that sets the pace has at least the time for which it was busy."""
    samples: dict[Spent, float] = dict.fromkeys(("issue", *_STALLS.values()), 0)
    for site in counters.sites:
        for reason, count in site.stalls.items():
            samples[_STALLS.get(reason, "issue")] += count
    total = sum(samples.values()) or 1
    shares = {spent: count / total for spent, count in samples.items()}
    unit = max(counters.limits, key=counters.limits.__getitem__)
    passes = sum(site.transactions for site in counters.sites if site.operation.startswith("shared"))
    is_shared = passes * _SECTORS_A_CYCLE > sum(map(_sectors, counters.sites))
    spent: Spent = ("on chip" if is_shared else "memory") if unit == L1 else _UNITS.get(unit, "issue")
    busy = min(counters.limits[unit] / max(counters.active, 1e-3), 1)
    if (
        unit == ATOMIC_UNIT
        or counters.limits[unit] < 0.1 * counters.active
        or busy < max(BUSY, shares[spent])
    ):
        return shares
    rest = (1 - busy) / (1 - shares[spent] or 1)
    return {other: share * rest for other, share in shares.items()} | {spent: busy}


def _sectors(site: Site) -> int:
    return site.transactions if site.operation in ("global", "local", "atomic") else 0


def _memory_demands(counters: KernelCounters) -> list[float]:
    """Sectors. Atomics that crowd one unit hold up far more than theirs, and so do fences."""
    limits, sites = counters.limits, counters.sites
    atomic = sum(site.transactions for site in sites if site.operation == "atomic")
    plain = sum(map(_sectors, sites)) - atomic
    crowding = limits[ATOMIC_UNIT] / max(limits[BANDWIDTH], limits[L2], 1e-3)
    weight = max(crowding * plain / max(atomic, 1), 1)
    weights = {"atomic": weight}
    return [
        site.executed * _FENCE_SECTORS
        if site.operation == "fence"
        else _sectors(site) * weights.get(site.operation, 1)
        for site in sites
    ]


def _on_chip_cycles(site: Site, counters: KernelCounters) -> float:
    if site.operation == "constant":
        reads = sum(one.executed for one in counters.sites if one.operation == "constant")
        busy = counters.limits["constant cache"] * counters.cycles * counters.multiprocessors
        return busy * site.executed / (reads or 1)
    return (
        site.transactions
        if site.operation.startswith("shared")
        else site.executed * (site.operation == "exchange")
    )


def _issue_cost(site: Site, counters: KernelCounters) -> float:
    if site.operation == "float64":  # Cards differ by a factor of 32 in what it costs.
        return max(1, 2 * counters.limits["double-precision units"] / max(counters.limits[ISSUE], 1e-3))
    return SPECIAL_SLOTS if site.operation == "special" else 1
