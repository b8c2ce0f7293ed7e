"""A search measures its finalists again. Those times are in its findings, and overrule the rows."""

import pandas as pd
from msgspec.structs import replace

from orchestrator.model.runs import RunAttributes

_NUMBERS = ["time", "time_lo", "time_hi", "ratio", "ratio_lo", "ratio_hi"]


def with_finals(frame: pd.DataFrame, attributes: RunAttributes) -> pd.DataFrame:
    """The rows with the results of a search's finals in place of their first ones.

    The column `final` is `winner`, `finalist` or empty. A finalist is paired with its winner.
    """
    frame = frame.assign(final="")
    for problem in attributes.search.problems if attributes.search else ():
        for rejected in problem.rejected:
            frame.loc[frame["point_id"] == rejected.point_id, "status"] = rejected.status
        if not (winner := problem.winner):
            continue
        heat = {
            "baseline": (replace(winner, ratio=1.0),),
            "unclear": problem.tied,
            "slower": problem.slower,
        }
        for verdict, finalists in heat.items():
            for finalist in finalists:
                rows = (frame["point_id"] == finalist.point_id) & (frame["region"] == "")
                place = "winner" if verdict == "baseline" else "finalist"
                frame.loc[rows, _NUMBERS] = pd.Series(
                    [getattr(finalist, name) for name in _NUMBERS], dtype=float
                ).tolist()
                frame.loc[rows, ["final", "verdict", "baseline_id"]] = [place, verdict, winner.point_id]
    return frame
