"""Which point each point is set against."""

from collections.abc import Sequence

import pandas as pd

from analysis.points import axes_of, identities

# Two points that differ here solve different problems.
_PROBLEM = ("kernel", "size", "region")


def partners_along(
    frame: pd.DataFrame, axes: Sequence[str], is_baseline: "pd.Series[bool]"
) -> "pd.Series[int]":
    """For each row off the baseline that has one, the label of the baseline row that equals it otherwise.

    An axis on which the two sides share no value cannot be held equal: a GPU point never has a CPU
    point's toolchain. The fastest baseline row along such axes is taken.
    """
    held = [axis for axis in axes_of(frame.columns) if axis not in axes]
    found = [pd.Series(dtype=int)]
    for _, side in frame[~is_baseline].groupby(list(dict.fromkeys(["kernel", *axes])), dropna=False):
        baselines = frame[is_baseline & ("kernel" in axes or frame["kernel"] == side["kernel"].iloc[0])]
        equal = [axis for axis in held if axis in _PROBLEM or side[axis].isin(baselines[axis].unique()).any()]
        found.append(partners_among(side, baselines.sort_values("time"), equal))
    return pd.concat(found)


def partners_among(
    points: pd.DataFrame, candidates: pd.DataFrame, equal: Sequence[str] | None = None
) -> "pd.Series[int]":
    """The label of the first candidate that equals each point on these axes; by default, on all."""
    labels = pd.Series(candidates.index, index=identities(candidates, equal))
    first = labels[~labels.index.duplicated()]
    return first.reindex(identities(points, equal)).set_axis(points.index).dropna().astype(int)
