"""The rules that say which correct points may be named the best, and that order them."""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np


class Contenders(NamedTuple):
    """What the ranking needs to know of the correct points, as columns. Equal things have equal numbers."""

    setting: np.ndarray  # The problem and the model of device.
    baseline: np.ndarray  # -1 for none.
    code: np.ndarray  # -1 if it is unknown.
    flags: np.ndarray  # Numbered from the shortest flag set, by `plainness`.
    is_baseline: np.ndarray
    time: np.ndarray
    ratio: np.ndarray
    ratio_lo: np.ndarray


def numbered(values: Iterable[Hashable]) -> np.ndarray:
    """A number for each distinct value, and -1 for one that is empty or None."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) if value else -1 for value in values], dtype=int)


def plainness(flag_sets: Sequence[str]) -> np.ndarray:
    """Each flag set's place among them, from the shortest."""
    places = {text: place for place, text in enumerate(sorted(set(flag_sets), key=lambda t: (len(t), t)))}
    return np.array([places[text] for text in flag_sets], dtype=int)


def may_win(problem: np.ndarray, is_checked: Any, is_baseline: Any, implausible: Any) -> np.ndarray:
    """Whether each correct point can be named the best of its problem.

    An unchecked point cannot beat checked ones. Without a reference, the baseline is right by definition.
    """
    is_checked, is_baseline, implausible = (
        np.asarray(x, bool) for x in (is_checked, is_baseline, implausible)
    )
    return np.asarray(~implausible & (is_checked | is_baseline | ~np.isin(problem, problem[is_checked])))


def drift_free_time(time: Any, ratio: Any, ratio_lo: Any, baseline_time: Any) -> np.ndarray:
    """The seconds by which a point, or a column of them, is ranked.

    Paired rounds cancel drift, but a ratio that has no interval only adds the baseline's noise.
    """
    return np.asarray(np.where(np.isnan(ratio_lo + baseline_time), time, ratio * baseline_time))


def rank(contenders: Contenders) -> tuple[np.ndarray, np.ndarray]:
    """The contenders' positions, fastest first, and whether each of these is the first of its code.

    The same code has one time, the median, so that luck does not choose among it. Its first member stands for
    all: the baseline, or else the shortest flag set.
    """
    positions = np.arange(len(contenders.time))
    codes = np.where(contenders.code < 0, -1 - positions, _joined(contenders.setting, contenders.code))
    _, firsts, alike = np.unique(codes, return_index=True, return_inverse=True)
    times = _medians(alike, _drift_free_times(contenders))
    order = np.lexsort((contenders.flags, ~contenders.is_baseline, firsts[alike], times))
    return order, np.diff(alike[order], prepend=-1) != 0


def _drift_free_times(contenders: Contenders) -> np.ndarray:
    """Each contender's time, with its baseline's taken as the median of what all its partners imply."""
    time, ratio, ratio_lo = contenders.time, contenders.ratio, contenders.ratio_lo
    paired = (contenders.baseline >= 0) & ~np.isnan(ratio_lo)
    usual = np.full(len(time), math.nan)
    usual[paired] = _medians(_joined(contenders.setting, contenders.baseline)[paired], (time / ratio)[paired])
    return drift_free_time(time, ratio, ratio_lo, usual)


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number for each distinct pair."""
    return np.asarray((first + 1) * (second.max(initial=0) + 2) + second + 1)


def _medians(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each value, the median of its group."""
    _, own, counts = np.unique(groups, return_inverse=True, return_counts=True)
    ordered, starts = values[np.lexsort((values, own))], np.cumsum(counts) - counts
    return np.asarray((ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2)[own]
