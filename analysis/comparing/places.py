"""The ranking of stored rows."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from analysis.points import PROBLEM_AXES, identities
from orchestrator.statistics.ranking import Contender, rank

# What `places` reads, beside the axes.
COLUMNS = ("status", "time", "ratio", "ratio_lo", "verdict", "baseline_id", "code_key", "device_name")


def places(frame: pd.DataFrame, per: Sequence[str] = PROBLEM_AXES) -> "pd.Series[int]":
    """Each row's place among them all: 0 for the fastest. Rows that are not `ok` come last."""
    is_ok = (frame["status"] == "ok").to_numpy()
    rows = frame[is_ok]
    columns: list[Any] = [
        identities(rows, [*per, "device_name"]),
        *(rows[name] for name in ("baseline_id", "time", "ratio", "ratio_lo", "code_key", "flags")),
        rows["verdict"] == "baseline",
    ]
    order = chain.from_iterable(rank(list(map(Contender, *(column.tolist() for column in columns)))))
    found = np.full(len(frame), len(rows))
    found[np.flatnonzero(is_ok)[list(order)]] = np.arange(len(rows))
    return pd.Series(found, frame.index)
