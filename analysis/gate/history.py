"""Each point's entries across runs, marked where the gate sees a step."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from analysis.gate.tracks import Tracks
from orchestrator.store.runs import RunInfo

_FIELDS = [
    *("run", "tag", "status", "time", "time_lo", "time_hi", "device_name"),
    *("copied", "mark", "ratio", "implausible", "message"),
]


def histories(
    runs: Iterable[tuple[RunInfo, pd.DataFrame]], wanted: "pd.Index[int]", threshold: float
) -> dict[int, list[dict[Any, Any]]]:
    """By point, a record for each run that has it. The other points still tell how noisy the runs are."""
    tracks = Tracks(threshold)
    entries: dict[int, list[dict[Any, Any]]] = {point: [] for point in wanted}
    for each, measurements in runs:
        judged = tracks.add(measurements)
        steps = judged["step"].map({1: "slower", -1: "faster"}).reindex(measurements.index).fillna("")
        is_doubted = measurements["implausible"] > 0
        frame = measurements.assign(
            run=each.name,
            tag=each.record.tag,
            copied=(measurements["status"] == "ok") & ~is_doubted & ~measurements.index.isin(judged.index),
            mark=steps.mask(is_doubted, "implausible"),
            ratio=np.exp(judged["change"]),
        )
        returned = set(judged.index[judged["returned"]])
        for point, entry in frame.loc[frame.index.isin(wanted), _FIELDS].to_dict("index").items():
            _append(entries[point], entry, returned=point in returned)  # type: ignore[index]
    return entries


def _append(entries: list[dict[Any, Any]], entry: dict[Any, Any], *, returned: bool) -> None:
    measured = [e for e in entries if e["status"] == "ok" and not (e["copied"] or e["implausible"])]
    if returned:
        next(e for e in reversed(measured) if e["device_name"] == entry["device_name"])["mark"] = "spike"
    if measured and entry["status"] == "ok" and measured[-1]["device_name"] != entry["device_name"]:
        entry["mark"] = entry["mark"] or "different hardware"
    entries.append(entry)
