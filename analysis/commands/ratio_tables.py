"""How `compare` prints its ratios."""

import numpy as np
import pandas as pd

from analysis.commands.listing import Cells, ratio_cell, time_cell
from analysis.output import say
from analysis.points import PointValues
from orchestrator.statistics.formatting import counted, format_ratio, format_seconds
from orchestrator.statistics.verdicts import DRIFT, VERDICTS


def _verdict(row: PointValues) -> str:
    if row["status"] != "ok":
        return str(row["status"])
    return str(row["verdict"]) if row["baseline_status"] == "ok" else f"baseline {row['baseline_status']}"


def _evidence(row: PointValues) -> str:
    return f"{row['pairing']}{', different hardware' if row['different_hardware'] else ''}"


def print_caveats(rows: pd.DataFrame, unmatched: int) -> None:
    measured = rows[rows["ratio"].notna()]
    caveats = {
        f"Unpaired intervals leave out drift, so a winner has to clear {DRIFT:.0%}.": (
            (measured["pairing"] == "unpaired") & measured["ratio_lo"].notna()
        ).any(),
        "A time from too few rounds has no interval, so its verdict is unclear.": (
            measured["ratio_lo"].isna() & (measured["verdict"] == "unclear")
        ).any(),
        "A copied row is the same measurement in both runs.": (rows["verdict"] == "copied").any(),
        f"Left out: {counted(unmatched, 'point')} with no counterpart.": unmatched,
    }
    if said := [caveat for caveat, applies in caveats.items() if applies]:
        say("\n" + "\n".join(said))


POINT_CELLS: Cells = {
    "time": time_cell,
    "baseline": lambda row: format_seconds(row["baseline_time"]),
    "ratio": ratio_cell,
    "verdict": _verdict,
    "evidence": lambda row: "" if np.isnan(row["ratio"]) else _evidence(row),
    "against": lambda row: row["against"],
}


SUMMARY_CELLS: Cells = {
    "pairs": lambda row: str(row["pairs"]),
    "geometric mean": lambda row: format_ratio(row["ratio"], np.nan, np.nan),
    "range": lambda row: f"{row['least']:.3g} to {row['most']:.3g}" if row["pairs"] else "",
    "verdicts": lambda row: ", ".join(f"{row[verdict]} {verdict}" for verdict in VERDICTS if row[verdict]),
}
