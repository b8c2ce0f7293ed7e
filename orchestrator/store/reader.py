"""Opening a run with xarray."""

from typing import Any

import numpy as np
import xarray as xr

from orchestrator.store.derived import completed
from orchestrator.store.runs import RunInfo
from orchestrator.store.schema import SERIES

# zarr's copy of these may hold text that is not valid Unicode.
_TYPED_BY_USERS = ("command", "config", "tag", "axis_values")


def open_run(run: RunInfo, decode_times: bool = True) -> xr.Dataset:
    """The rows committed so far, with every column of today's format. Each is read when it is first used."""
    run.check_format()
    dataset: xr.Dataset = xr.open_zarr(
        run.url, chunks=None, consolidated=True, zarr_format=3, decode_times=decode_times
    )
    dataset.attrs.update({name: run.attributes[name] for name in _TYPED_BY_USERS if name in run.attributes})
    return completed(dataset, run.record)


def series_offsets(dataset: xr.Dataset, table: str) -> np.ndarray:
    """Row `i` of a whole run owns `offsets[i]:offsets[i + 1]` of this table."""
    return np.concatenate([[0], np.cumsum(dataset[f"{table}_count"].values)])


def select_points(dataset: xr.Dataset, rows: Any) -> xr.Dataset:
    """These rows (indices or a mask), with their samples and spans kept in step."""
    rows = np.arange(dataset.sizes["point"])[np.asarray(rows) if len(rows) else []]
    selection = {"point": rows}
    for table in SERIES.keys() & dataset.sizes.keys():
        offsets = series_offsets(dataset, table)
        counts = np.diff(offsets)[rows]
        shifts = offsets[rows] - (np.cumsum(counts) - counts)
        selection[table] = np.arange(counts.sum()) + np.repeat(shifts, counts)
    return dataset.isel(selection)
