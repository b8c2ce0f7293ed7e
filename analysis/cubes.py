"""A run with one dimension for each axis."""

import math

import numpy as np
import pandas as pd
import xarray as xr

from analysis.points import axes_of, ordered_values, point_columns, read_column
from orchestrator.errors import ConfigError
from orchestrator.model.runs import RunAttributes

MAX_CELLS = 5_000_000
_UNUSED = {"ranks": 1, "target": "", "region": ""}
_HOLES = {"f": np.nan, "M": np.datetime64("NaT"), "O": ""}


def cube(dataset: xr.Dataset) -> xr.Dataset:
    """The columns along `point`, with one dimension for each axis in its place.

    A combination that the sweep lacks has NaN and an empty `status`. A param that does not apply to a
    point has the label NaN, or "" if it is text. `ranks`, `target` and `region` appear only if used.
    """
    names = point_columns(dataset)
    axes = {axis: read_column(dataset, axis) for axis in axes_of(names)}
    if "sweep" in axes and axes["run"].nunique() == axes["sweep"].nunique():
        del axes["run"]
    indexes = {
        axis: pd.Index(
            ordered_values(values, RunAttributes.read(dataset.attrs)),
            dtype=object if values.dtype.kind == "O" else None,
        )
        for axis, values in axes.items()
        if axis not in _UNUSED or (values != _UNUSED[axis]).any()
    }
    shape = _shape(indexes)
    cells = np.ravel_multi_index(
        [index.get_indexer(pd.Index(axes[a])) for a, index in indexes.items()], shape
    )
    if len(np.unique(cells)) < len(cells):
        raise ConfigError("Several rows have the same coordinates, so they cannot form a cube.")
    columns = {
        name: (list(indexes), _scattered(dataset[name].values, cells, shape), dataset[name].attrs)
        for name in names
        if name not in axes
    }
    return xr.Dataset(columns, indexes, dataset.attrs)


def _shape(indexes: dict[str, "pd.Index[int]"]) -> tuple[int, ...]:
    shape = tuple(len(index) for index in indexes.values())
    if not 0 < math.prod(shape) <= MAX_CELLS:
        lengths = " × ".join(f"{len(index)} {axis}" for axis, index in indexes.items() if len(index) != 1)
        raise ConfigError(
            f"A cube has 1 to {MAX_CELLS:,} cells, and this one would have {lengths}. "
            "Choose its points with `load(..., where=...)`."
        )
    return shape


def _scattered(values: np.ndarray, cells: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if values.dtype.kind in "TU":
        values = values.astype(object)
    elif values.dtype.kind == "i":
        values = values.astype(float)
    dense = np.full(math.prod(shape), _HOLES[values.dtype.kind], dtype=values.dtype)
    dense[cells] = values
    return dense.reshape(shape)
