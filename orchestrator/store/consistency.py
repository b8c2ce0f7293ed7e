"""What shows damage in a run that has no checksums: values that contradict each other."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
import xarray as xr

from orchestrator.model.runs import RunAttributes
from orchestrator.store.schema import SERIES, axes_among

_IN_EVERY_RUN = ("status", "time", "point_id", "point_key", "verdict", "ratio", "time_lo", "time_hi")
_IN_EVERY_MEASUREMENT = (
    "variant",
    "device",
    "toolchain",
    "point_key",
    "device_name",
    "measured_in",
    "rounds",
)


def wrong_totals(run: xr.Dataset, attributes: RunAttributes) -> Iterator[str]:
    """The contradictions that a few columns of numbers show, and which are quick to find in any run."""
    counts = (f"{table}_count" for table in SERIES if table in run.sizes)
    if lacking := [name for name in (*_IN_EVERY_RUN, *counts) if name not in run.variables]:
        yield f"it has no column {lacking[0]}"
        return
    if (counted := sum(attributes.counts.values())) != run.sizes["point"]:
        yield f"it has {run.sizes['point']:,} rows, and counts {counted:,}"
    if (lost := attributes.counts.get("ok", 0) - np.isfinite(run["time"].values).sum()) > 0:
        yield f"{lost:,} of its `ok` rows have no time"
    for table in sorted(SERIES.keys() & run.sizes.keys()):
        if run[f"{table}_count"].values.sum() != run.sizes[table]:
            yield f"{table}_count does not add up to the length of `{table}`"


def wrong_rows(run: xr.Dataset, attributes: RunAttributes) -> Iterator[str]:
    """The contradictions that take most columns to find. The totals must be right."""
    if Counter(run["status"].values.tolist()) != Counter(attributes.counts):
        yield "the rows' statuses disagree with the run's counts"
    time = run["time"].values
    if ((time < run["time_lo"].values) | (time > run["time_hi"].values)).any():
        yield "a time lies outside its interval"
    if not attributes.imported_from:
        yield from _wrong_measurements(run, attributes)


def _wrong_measurements(run: xr.Dataset, attributes: RunAttributes) -> Iterator[str]:
    is_ok = run["status"].values == "ok"
    for name in _IN_EVERY_MEASUREMENT:
        if name in run.variables and not run[name].values[is_ok].astype(bool).all():
            yield f"an `ok` row has no {name}"
    verdict, has_ratio = run["verdict"].values, np.isfinite(run["ratio"].values)
    if ((verdict == "faster") | (verdict == "slower"))[~has_ratio].any() or (verdict == "")[has_ratio].any():
        yield "its ratios and its verdicts disagree"
    axes = axes_among(run.variables)
    points = pd.DataFrame({name: run[name].values.tolist() for name in (*axes, "point_id")})
    if points.drop_duplicates().duplicated(axes).any():
        yield "two different points have the same coordinates"
