"""Medians with sign-test intervals, which assume nothing about the shape of the noise."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import median

_COUNTED_EXACTLY = 200


@dataclass(frozen=True)
class Interval:
    """An estimate and its bounds. The bounds are NaN when the data are too few to give any."""

    estimate: float = math.nan
    lo: float = math.nan
    hi: float = math.nan

    @property
    def half_width(self) -> float:
        """Relative to the estimate."""
        return (self.hi - self.lo) / (2 * self.estimate)


@cache
def _values_per_tail(count: int, confidence: float) -> int:
    """The rank, from either end, of the order statistics that bound the median; 0 if none do."""
    allowed = (1 - confidence) / 2
    if count > _COUNTED_EXACTLY:
        return _values_per_long_tail(count, allowed)
    outcomes, tail, rank = 1 << count, 1, 0
    while tail / outcomes <= allowed:
        rank += 1
        tail += math.comb(count, rank)
    return rank


def _values_per_long_tail(count: int, allowed: float) -> int:
    """The same in floats, from the middle outwards: whole numbers would take hours for a million values."""

    def chance(heads: int) -> float:
        ways = math.lgamma(count + 1) - math.lgamma(heads + 1) - math.lgamma(count - heads + 1)
        return math.exp(ways - count * math.log(2))

    rank = (count + 1) // 2
    tail = 0.5 if count % 2 else (1 - chance(rank)) / 2  # of fewer than `rank` heads
    while tail > allowed:
        rank -= 1
        tail -= chance(rank)
    return rank


def median_interval(values: Iterable[float], confidence: float = 0.95) -> Interval:
    """Bounds need 6 values at 95% and 8 at 99%."""
    ordered = sorted(values)
    if not ordered:
        return Interval()
    rank = _values_per_tail(len(ordered), confidence)
    if rank == 0:
        return Interval(median(ordered))
    return Interval(median(ordered), ordered[rank - 1], ordered[-rank])


def ratio_interval(times: Sequence[float], baseline: Sequence[float], confidence: float = 0.95) -> Interval:
    """The median ratio of times that were measured in the same rounds."""
    logs = median_interval((math.log(a / b) for a, b in zip(times, baseline, strict=True)), confidence)
    return Interval(math.exp(logs.estimate), math.exp(logs.lo), math.exp(logs.hi))
