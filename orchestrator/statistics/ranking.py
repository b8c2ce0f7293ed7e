"""The rule that orders correct points from the best to the worst."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import median
from typing import NamedTuple


class Contender(NamedTuple):
    """What the ranking needs to know of one correct point."""

    setting: Hashable  # Equal for points that solve one problem on one model of device.
    baseline: Hashable  # Equal for points with one baseline.
    time: float
    ratio: float
    ratio_lo: float
    code_key: str
    flags: str
    is_baseline: bool


def drift_free_time(time: float, ratio: float, ratio_lo: float, baseline_time: float) -> float:
    """The seconds by which a point is ranked.

    Paired rounds cancel drift, but a ratio that has no interval only adds the baseline's noise.
    """
    return time if math.isnan(ratio_lo + baseline_time) else ratio * baseline_time


def rank(contenders: Sequence[Contender]) -> list[list[int]]:
    """The contenders' positions, fastest first, with those of the same code together.

    The same code has one time, the median, so that luck does not choose among it. Its first member stands for
    all: the baseline, or else the shortest flag set.
    """
    times = _drift_free_times(contenders)
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for position, one in enumerate(contenders):
        alike[(one.setting, one.code_key) if one.code_key else position].append(position)

    def plainness(position: int) -> tuple[bool, int, str]:
        one = contenders[position]
        return not one.is_baseline, len(one.flags), one.flags

    def shared_time(group: list[int]) -> float:
        return times[group[0]] if len(group) == 1 else median([times[position] for position in group])

    groups = (group if len(group) == 1 else sorted(group, key=plainness) for group in alike.values())
    return sorted(groups, key=shared_time)


def _drift_free_times(contenders: Sequence[Contender]) -> list[float]:
    """Each contender's time, with its baseline's taken as the median of what all its partners imply."""
    implied = defaultdict(list)
    for one in contenders:
        if one.baseline and not math.isnan(one.ratio_lo):
            implied[one.setting, one.baseline].append(one.time / one.ratio)
    usual = {family: median(times) for family, times in implied.items()}
    return [
        drift_free_time(one.time, one.ratio, one.ratio_lo, usual.get((one.setting, one.baseline), math.nan))
        for one in contenders
    ]
