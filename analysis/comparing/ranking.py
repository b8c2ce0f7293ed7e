"""The best correct point of each problem, and those that it is not shown to beat."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.comparing.finals import with_finals, without_winner
from analysis.comparing.places import can_win, group_numbers, places
from analysis.comparing.ratios import ratios
from orchestrator.model.runs import RunAttributes
from orchestrator.statistics.verdicts import DRIFT


def contending(frame: pd.DataFrame, per: Sequence[str], attributes: RunAttributes) -> pd.DataFrame:
    """The rows as a search's finals left them. `bar` says why one cannot be the best, or is empty."""
    able, frame = can_win(frame, per), with_finals(frame, attributes)
    bars = {
        "that failed or did not run": frame["status"] != "ok",
        "with a rate beyond the device's reach": frame["implausible"] > 0,
        "with no check of the output, beside checked ones": ~able,
        "for which the search named no winner": without_winner(frame, attributes),
    }
    numbers = np.argmax([*map(np.asarray, bars.values()), np.ones(len(frame), bool)], axis=0)
    return frame.assign(bar=pd.Categorical.from_codes(numbers, pd.Index([*bars, ""])))


def winners(frame: pd.DataFrame, per: Sequence[str], attributes: RunAttributes) -> pd.DataFrame:
    """Each problem's `best` row, then its `tied` rows with their ratios to it. `frame` is `contending`."""
    able = (frame["bar"] == "").to_numpy()
    groups, place = group_numbers(frame, per), places(frame, per, able).to_numpy()
    # Among many first measurements, the fastest is mostly the luckiest. A search's final settles that.
    has_won = able & (frame["final"] == "winner").to_numpy()
    counts = able & ((frame["final"] != "").to_numpy() | ~np.isin(groups, groups[has_won]))
    order = np.lexsort((place, ~has_won, groups))
    order = order[counts[order]]
    _, firsts, own = np.unique(groups[order], return_index=True, return_inverse=True)
    best = order[firsts][own]
    compared = ratios(frame.iloc[order], frame.iloc[best], attributes, same_run=True)
    lacks_interval = compared["ratio_lo"].isna() & (compared["verdict"] == "unclear")
    beaten = (compared["verdict"] == "slower") | (lacks_interval & (compared["ratio"] > 1 + DRIFT))
    kept = (order == best) | ~beaten.to_numpy()
    leading: pd.DataFrame = compared.assign(group=own, rank=np.where(order == best, "best", "tied"))[kept]
    return leading


def in_rank_order(frame: pd.DataFrame, per: Sequence[str]) -> pd.DataFrame:
    """The rows that can win, in the order of `winners`: a search's finalists come first."""
    able = frame[frame["bar"] == ""]
    place = places(able, per, np.ones(len(able), bool))
    return able.iloc[np.lexsort((place, able["final"] == "", able["final"] != "winner"))]
