"""The best correct point of each problem, and those that it is not shown to beat."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.comparing.partners import partners_among
from analysis.comparing.places import places
from analysis.comparing.ratios import ratios
from analysis.points import identities
from orchestrator.model.runs import RunAttributes
from orchestrator.statistics.verdicts import DRIFT


def winners(frame: pd.DataFrame, per: Sequence[str], attributes: RunAttributes) -> pd.DataFrame:
    """Each problem's `best` row, then its `tied` rows with their ratios to it. `frame` is `with_finals`."""
    correct = frame[frame["status"] == "ok"]
    ranked = correct.assign(group=pd.factorize(identities(correct, per))[0], place=places(correct, per))
    # Among many first measurements, the fastest is mostly the luckiest. A search's final settles that.
    ranked["trails"] = ranked["final"] != "winner"
    undecided = ranked.groupby("group")["trails"].transform("all")
    ranked = ranked[undecided | (ranked["final"] != "")].sort_values(["group", "trails", "place"])
    best = partners_among(ranked, ranked, per)
    compared = ratios(ranked, ranked.loc[best], attributes, same_run=True)
    is_best = best == best.index
    lacks_interval = compared["ratio_lo"].isna() & (compared["verdict"] == "unclear")
    beaten = (compared["verdict"] == "slower") | (lacks_interval & (compared["ratio"] > 1 + DRIFT))
    compared["rank"] = np.where(is_best, "best", "tied")
    return compared[is_best | ~beaten]
