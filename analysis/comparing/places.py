"""The ranking of stored rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.points import PROBLEM_AXES
from orchestrator.statistics.ranking import Contenders, may_win, plainness, rank

# What `places` reads, beside the axes.
COLUMNS = (
    *("status", "time", "ratio", "ratio_lo", "verdict", "baseline_id", "code_key", "device_name"),
    *("checked_against", "implausible"),
)


def group_numbers(frame: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    """A number for each row, equal for equal values in these columns, and counted in the rows' order."""
    return frame.groupby(list(columns), sort=False, dropna=False).ngroup().to_numpy()


def can_win(frame: pd.DataFrame, per: Sequence[str]) -> np.ndarray:
    """Whether each row may be named the best of those that equal it along `per`."""
    is_ok = (frame["status"] == "ok").to_numpy()
    is_checked = is_ok & (frame["checked_against"] != "unchecked")
    is_baseline = frame["verdict"] == "baseline"
    return np.asarray(
        is_ok & may_win(group_numbers(frame, per), is_checked, is_baseline, frame["implausible"])
    )


def places(frame: pd.DataFrame, per: Sequence[str] = PROBLEM_AXES, able: Any = None) -> "pd.Series[int]":
    """Each row's place among them all: 0 for the fastest. Rows that are not `able` to win come last."""
    able = can_win(frame, per) if able is None else able
    flags, flag_sets = pd.factorize(frame["flags"])
    columns = Contenders(
        setting=group_numbers(frame, [*per, "device_name"]),
        baseline=_numbered(frame["baseline_id"]),
        code=_numbered(frame["code_key"]),
        flags=plainness(flag_sets.tolist())[flags],
        is_baseline=(frame["verdict"] == "baseline").to_numpy(),
        time=frame["time"].to_numpy(),
        ratio=frame["ratio"].to_numpy(),
        ratio_lo=frame["ratio_lo"].to_numpy(),
    )
    order, _ = rank(Contenders(*(column[able] for column in columns)))
    found = np.full(len(frame), len(order))
    found[np.flatnonzero(able)[order]] = np.arange(len(order))
    return pd.Series(found, frame.index)


def _numbered(texts: "pd.Series[str]") -> np.ndarray:
    return np.where(texts == "", -1, pd.factorize(texts)[0])
