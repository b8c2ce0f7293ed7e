"""The fastest correct point of each group, and those that it is not shown to beat."""

from collections.abc import Sequence

import pandas as pd

from analysis.comparing.partners import partners_among
from analysis.comparing.ratios import DRIFT, ratios
from analysis.points import identities


def winners(frame: pd.DataFrame, per: Sequence[str], threshold: float) -> pd.DataFrame:
    """From rows `with_finals`: each group's `best`, then its `tied` rows with their ratios to it."""
    correct = frame[frame["status"] == "ok"]
    ranked = correct.assign(group=pd.factorize(identities(correct, per))[0], score=_drift_free_time(correct))
    # Among many first measurements, the fastest is mostly the luckiest. A search's final settles that.
    ranked["trails"] = ranked["final"] != "winner"
    undecided = ranked.groupby("group")["trails"].transform("all")
    ranked = ranked[undecided | (ranked["final"] != "")].sort_values(["group", "trails", "score"])
    best = partners_among(ranked, ranked, per)
    compared = ratios(ranked, ranked.loc[best], threshold, same_run=True)
    is_best = best == best.index
    beaten = (compared["verdict"] == "slower") | (
        compared["ratio_lo"].isna() & (compared["ratio"] > 1 + DRIFT)
    )
    compared["rank"] = is_best.map({True: "best", False: "tied"})
    return compared[is_best | ~beaten]


def _drift_free_time(frame: pd.DataFrame) -> "pd.Series[float]":
    """Points with one baseline are ranked by their paired ratios, whichever node or moment measured them."""
    family = identities(frame, ["baseline_id", "region", "device_name"])
    baseline_time = (frame["time"] / frame["ratio"]).groupby(family).transform("median")
    return (frame["ratio"] * baseline_time).where(frame["baseline_id"] != "").fillna(frame["time"])
