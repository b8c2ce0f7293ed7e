"""Following every point through runs: its level, its noise, and the steps between levels."""

import copy
import math
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from analysis.gate import noise
from analysis.points import identities, in_sweep_order, to_frame

_COLUMNS = (
    "status",
    "message",
    "time",
    "time_lo",
    "time_hi",
    "device_name",
    "measured_in",
    "point_key",
    "code_hash",
)
_LEVEL_RUNS = 7
_NOISE_RUNS = 20
_SPIKE_MARGIN = 2


def read_measurements(dataset: xr.Dataset) -> pd.DataFrame:
    """A run's rows, indexed by point. A point has one `track` for each device model and cache setting."""
    frame = in_sweep_order(to_frame(dataset, _COLUMNS), dataset.attrs)
    frame["cache"] = str(dataset.attrs.get("config", {}).get("measure", {}).get("cache", "warm"))
    frame["setup"] = identities(frame, ["device_name", "cache"])
    frame["code"] = np.where(
        frame["point_key"] == "", np.uint64(0), identities(frame, ["point_key", "code_hash"])
    )
    frame.index = pd.Index(identities(frame))
    return frame.assign(track=frame.index + frame["setup"])[~frame.index.duplicated()]


class Tracks:
    """One row for each track, in arrays. `add` runs in order; `judge` a run before it is added."""

    def __init__(self, threshold: float) -> None:
        self._threshold = math.log1p(threshold)
        self._index = pd.Index([], dtype=np.uint64)
        self._state = _blank(0)

    def judge(self, frame: pd.DataFrame, reference: Self | None = None) -> pd.DataFrame:
        """The rows with a time that is newer than their track's, set against its level in `reference`.

        `change` and `limit` are logarithms, NaN for a first measurement. `step` is 1, -1 or 0.
        """
        frame = frame[(frame["status"] == "ok") & (frame["time"] > 0)]
        frame = frame[frame["measured_in"].to_numpy() != (reference or self)._of(frame)["measured_in"]]
        history, before = self._of(frame), (reference or self)._of(frame)
        level = noise.level(before["level"])
        change = np.log(frame["time"].to_numpy()) - level
        code = _code_change(frame["code"].to_numpy(), before["code"])
        limit = np.where(np.isnan(change), np.nan, self._limit(frame, history, before, change, code))
        # A step is never against the direction of the plain ratio between the two runs.
        is_step = (np.abs(change) > limit) & (change * (change + level - before["level"][:, -1]) > 0)
        return frame.assign(
            level=np.exp(level),
            change=change,
            limit=limit,
            step=np.where(is_step, np.sign(change), 0),
            code_change=code,
            history=history["count"],
        )

    def add(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Returns what `judge` does, and `returned`: the last step is undone, so it was a spike."""
        judged = self.judge(frame)
        old = self._of(judged)
        time, is_step = np.log(judged["time"].to_numpy()), judged["step"].to_numpy() != 0
        last, former = old["level"][:, -1], noise.level(old["former"])
        returned = np.abs(time - former) < np.abs(last - former) / 2
        is_step &= ~returned
        changes = np.where(returned[:, None], _pushed(old["changes"], last - former), old["changes"])
        level = np.where(returned[:, None], old["former"], np.where(is_step[:, None], np.nan, old["level"]))
        same_code = judged["code_change"].to_numpy() == "same"
        wobble = np.where(returned, last - former, np.where(is_step, np.nan, time - last))
        new = {
            "level": _pushed(level, time),
            "former": np.where(is_step[:, None], old["level"], np.nan),
            "changes": _pushed(changes, np.where(is_step, np.nan, time - last)),
            "spikes": _pushed(old["spikes"], np.where(same_code, np.abs(wobble), np.nan)),
            "count": old["count"] + 1,
            "code": judged["code"].to_numpy(),
            "measured_in": judged["measured_in"].to_numpy(),
        }
        self._store(pd.Index(judged["track"]), new)
        return judged.assign(step=judged["step"].where(is_step, 0), returned=returned)

    def snapshot(self) -> Self:
        return copy.copy(self)

    def _limit(
        self,
        frame: pd.DataFrame,
        history: dict[str, np.ndarray],
        before: dict[str, np.ndarray],
        change: np.ndarray,
        code: np.ndarray,
    ) -> np.ndarray:
        setups = frame["setup"].to_numpy()
        deviation, freedom = noise.spread(history["changes"], setups)
        # The run's own interval spans about four standard errors. It stands in for a history.
        within_run = np.log(frame["time_hi"] / frame["time_lo"]).to_numpy() / 4
        is_first = ~np.isfinite(history["changes"]).any(axis=1)
        deviation = np.where(is_first, np.fmax(deviation, within_run), deviation)
        tests = {kind: int((np.isfinite(change) & (code == kind)).sum()) for kind in noise.GROSS}
        averaged = np.isfinite(before["level"]).sum(axis=1)
        significant = noise.significant_change(deviation, freedom, averaged, sum(tests.values()))
        gross = pd.Series(code).map(noise.GROSS).to_numpy(dtype=float) / np.maximum(history["count"], 1)
        gross *= np.where((history["count"] == 1) & np.isnan(within_run), 1.5, 1)
        worst = pd.Series(np.fmax.reduce(history["spikes"], axis=1)).groupby(setups).transform("max")
        burst = np.where(code == "same", _SPIKE_MARGIN * worst.fillna(0), 0)
        return np.asarray(np.maximum(self._threshold, np.maximum.reduce([significant, gross, burst])))

    def _of(self, frame: pd.DataFrame) -> dict[str, np.ndarray]:
        """The state of these rows' tracks. The last row of the state is blank, for unknown ones."""
        rows = self._index.get_indexer(pd.Index(frame["track"]))
        return {name: values[rows] for name, values in self._state.items()}

    def _store(self, tracks: "pd.Index[int]", new: dict[str, np.ndarray]) -> None:
        kept = ~self._index.isin(tracks)
        self._index = tracks.append(self._index[kept])
        self._state = {
            name: np.concatenate([new[name], old[np.append(kept, True)]]) for name, old in self._state.items()
        }


def _blank(tracks: int) -> dict[str, np.ndarray]:
    rows = tracks + 1
    return {
        "level": np.full((rows, _LEVEL_RUNS), np.nan),  # The times since the last step.
        "former": np.full((rows, _LEVEL_RUNS), np.nan),  # Those before it, if the last time was that step.
        "changes": np.full((rows, _NOISE_RUNS), np.nan),  # From run to run, without the steps.
        "spikes": np.full((rows, _NOISE_RUNS), np.nan),  # The sizes of those that the same code made.
        "count": np.zeros(rows, dtype=int),
        "code": np.zeros(rows, dtype=np.uint64),
        "measured_in": np.full(rows, None),
    }


def _pushed(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.column_stack([rows[:, 1:], values])


def _code_change(code: np.ndarray, before: np.ndarray) -> np.ndarray:
    return np.select([(code == 0) | (before == 0), code == before], ["unknown", "same"], "changed")
