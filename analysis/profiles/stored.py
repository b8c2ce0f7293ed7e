"""The profiles of a run's rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr

from analysis.points import PointValues
from orchestrator.model.profiles import Profile
from orchestrator.model.runs import RunAttributes
from orchestrator.store.reader import series_offsets

_KEY = ("run", "point_id", "region")
_MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class ProfiledRow:
    profile: Profile
    time: float
    noise: float = 0.0  # the relative standard deviation of its time, from one process to the next


class Profiles:
    """Each is decoded when it is asked for. A run of an older release has none."""

    def __init__(self, dataset: xr.Dataset) -> None:
        self._dataset = dataset
        self._key = [name for name in _KEY if name in dataset.variables]

    def __bool__(self) -> bool:
        return bool(self._dataset.sizes.get("profile") or self._diagnosed)

    def of(self, row: PointValues) -> ProfiledRow | None:
        """None if the row has no profile. One that has no sites says why in its notes.

        One that `diagnose=true` took stands in for the row's own, unless that has counts.
        """
        later = self._diagnosed.get((row["point_id"], row["region"]))
        position = self._positions.get(tuple(row[name] for name in self._key))
        if position is None:
            return ProfiledRow(later, row["time"]) if later else None
        profile = Profile.from_json(self._texts[self._offsets["profile"][position]])
        return ProfiledRow(
            profile if profile.is_counted else later or profile, row["time"], self._noise(position)
        )

    @cached_property
    def _diagnosed(self) -> dict[tuple[str, str], Profile]:
        """By point and region."""
        diagnosis = RunAttributes.read(self._dataset.attrs).diagnosis
        return {
            (point, one.region): profile
            for one in (diagnosis.differences if diagnosis else ())
            for point, profile in zip((one.slow_id, one.fast_id), one.profiles or (), strict=False)
            if profile.sites
        }

    @cached_property
    def _positions(self) -> dict[tuple[str, ...], int]:
        if not self._dataset.sizes.get("profile"):
            return {}
        positions = np.flatnonzero(self._dataset["profile_count"].values > 0)
        keys = zip(*(self._dataset[name].values[positions].tolist() for name in self._key), strict=True)
        return dict(zip(keys, positions.tolist(), strict=True))

    @cached_property
    def _texts(self) -> np.ndarray:
        return self._dataset["profile_json"].values

    @cached_property
    def _offsets(self) -> dict[str, np.ndarray]:
        return {table: series_offsets(self._dataset, table) for table in ("profile", "sample")}

    def _noise(self, position: int) -> float:
        start, stop = self._offsets["sample"][position : position + 2]
        logs = np.log(self._dataset["sample_time"][start:stop].values)
        return float(_MAD_TO_DEVIATION * np.median(abs(logs - np.median(logs)))) if len(logs) else 0.0
