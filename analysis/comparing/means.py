"""Geometric means of ratios over a suite, with every configuration's over the same points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.comparing.places import group_numbers
from analysis.points import axes_of, labels, varying_axes
from orchestrator.store.schema import FAILED

_RATIO = ["ratio", "ratio_lo", "ratio_hi"]
_MOST_NAMED = 3


def geometric_means(rows: pd.DataFrame, axes: Sequence[str], compared: Sequence[str]) -> pd.DataFrame:
    """One row for each configuration, which is a value of `axes`, in the order of the rows.

    `rows` need `partner`, which is equal for points that are set against one baseline. Configurations that
    differ only along `compared` are rivals. Rivals of one `suite` have their means over the same points;
    `pairs` counts those, `left_out` the others that have a ratio, and `note` says what is amiss.
    """
    config = group_numbers(rows, axes)
    means = rows[list(axes)].iloc[np.unique(config, return_index=True)[1]].reset_index(drop=True)
    apart = [axis for axis in axes if axis not in compared]
    case = group_numbers(rows, ["partner", *apart, *_shared_axes(rows, axes, config)])
    logs = pd.DataFrame(np.log(rows[_RATIO].to_numpy()), columns=_RATIO).assign(config=config, case=case)
    logs = logs[logs["ratio"].notna()]
    suite, counts = _suites(logs["config"].to_numpy(), logs["case"].to_numpy(), len(means))
    common = logs[np.array(counts, bool)]
    # The bounds are the means of the bounds, which assumes nothing of how the errors are related.
    mean = common.groupby(["config", "case"]).mean().groupby("config").mean()
    mean.loc[common["config"][common["ratio_lo"].isna()].unique(), _RATIO[1:]] = np.nan
    extremes = common.groupby("config")["ratio"].agg(least="min", most="max")
    pairs = np.bincount(common["config"], minlength=len(means))
    means = means.assign(
        pairs=pairs,
        **pd.concat([mean, extremes], axis=1).reindex(means.index).apply(np.exp),
        left_out=np.bincount(logs["config"], minlength=len(means)) - pairs,
        suite=pd.Series(suite).where(pairs > 0),
        note=_notes(rows, axes, config).reindex(means.index).fillna(""),
    )
    rivals = group_numbers(means, apart) if apart else np.zeros(len(means))
    return means.assign(suite=means["suite"].groupby(rivals).rank(method="dense").fillna(0).astype(int))


def _shared_axes(rows: pd.DataFrame, axes: Sequence[str], config: np.ndarray) -> list[str]:
    """The other axes of which every configuration has all values. The rest are a configuration's own."""
    others = [axis for axis in axes_of(rows.columns) if axis not in axes]
    return [
        axis
        for axis in varying_axes(rows[others])
        if (rows[axis].groupby(config).nunique(dropna=False) == rows[axis].nunique(dropna=False)).all()
    ]


def _suites(config: np.ndarray, case: np.ndarray, count: int) -> tuple[list[int], list[bool]]:
    """Each configuration's suite, and whether each row is at a case that all of its suite have.

    From the fullest on, a configuration joins the first suite with which it has a case in common.
    """
    rows = list(zip(config.tolist(), case.tolist(), strict=True))
    cases: list[set[int]] = [set() for _ in range(count)]
    for own, at in rows:
        cases[own].add(at)
    suite = [0] * count
    common: list[set[int]] = []
    owner: dict[int, int] = {}  # the suite, by case
    for own in sorted(range(count), key=lambda own: -len(cases[own])):
        suite[own] = min((owner[at] for at in cases[own] if at in owner), default=len(common))
        if suite[own] == len(common):
            common.append(set(cases[own]))
            owner |= dict.fromkeys(cases[own], suite[own])
        for at in common[suite[own]] - cases[own]:
            common[suite[own]].remove(at)
            del owner[at]
    return suite, [at in common[suite[own]] for own, at in rows]


def _notes(rows: pd.DataFrame, axes: Sequence[str], config: np.ndarray) -> "pd.Series[Any]":
    """By configuration, the points at which it failed or is not to be believed."""
    fault = rows["status"].where(rows["status"].isin(FAILED), "").mask(rows["implausible"] > 0, "implausible")
    faulty = rows.assign(config=config, fault=fault)[fault != ""]
    naming = [axis for axis in varying_axes(rows) if axis not in axes]
    by_config = faulty.groupby("config")
    named = by_config.head(_MOST_NAMED)
    texts = [f"{a} at {b}" if b else a for a, b in zip(named["fault"], labels(named, naming), strict=True)]
    notes = pd.Series(texts, named["config"], dtype=object).groupby(level=0).agg("; ".join)
    return notes + (by_config.size() - _MOST_NAMED).map(
        lambda n: f"; and {n:,} more" if n > 0 else ""
    ).astype(object)


def caveats(means: pd.DataFrame) -> list[str]:
    """What a reader of these means has to know."""
    said = {
        "The means are over the same points: those at which every configuration has a ratio.": means[
            "left_out"
        ].any(),
        "Suites have no point in common, so compare means only within one.": means["suite"].max() > 1,
    }
    return [caveat for caveat, applies in said.items() if applies]


def extent(mean: Any) -> str:
    """How many points a row of the means is over: `3`, `3 of 4`, or `3 (suite 2)`."""
    total = f" of {mean['pairs'] + mean['left_out']:,}" if mean["left_out"] else ""
    return f"{mean['pairs']:,}{total}" + (f" (suite {mean['suite']})" if mean["suite"] > 1 else "")


def means_against_baselines(
    points: pd.DataFrame, axes: Sequence[str], compared: Sequence[str]
) -> pd.DataFrame:
    """`geometric_means` of the stored ratios."""
    return geometric_means(
        points.assign(partner=group_numbers(points, ["baseline_id", "region"])), axes, compared
    )
