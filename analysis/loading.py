"""Runs as xarray datasets."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import xarray as xr

from analysis.expressions import matching
from analysis.points import in_sweep_order, to_frame
from analysis.quantities import in_costs, judged
from analysis.runs import (
    Owner,
    StorePath,
    current_run,
    each_readable,
    find_run,
    full_name,
    is_readable,
    readable_sweeps,
    runs_of,
)
from orchestrator.errors import ConfigError, StoreWarning
from orchestrator.model.runs import RunAttributes
from orchestrator.model.text import axis_text
from orchestrator.store.reader import open_run, select_points, series_tables
from orchestrator.store.runs import RunInfo
from orchestrator.store.schema import SERIES, is_axis

_TEXT = np.dtypes.StringDType()


def load(
    store: StorePath,
    sweep: str | None = None,
    *,
    user: str | None = None,
    tag: str | None = None,
    where: str | None = None,
) -> xr.Dataset:
    """Reads a run, with one row for each point along `point`.

    store: A folder or an `s3://` URL.
    sweep: `name/run`, or a name, which stands for its newest finished run, or else the live one. Without it,
        every sweep gives such a run, and the coordinates `sweep` and `run` tell their rows apart.
    user: Only the runs of this user count.
    tag: Only the runs with this tag count.
    where: Keeps the points that pass this rule, as in `"size >= 512"`.
    """
    owner = Owner(user, tag)
    run = find_run(store, sweep, owner) if sweep else None
    dataset = (
        open_run(run, as_stored=True).assign_attrs(store=run.store) if run else _current_runs(store, owner)
    )
    return filtered(dataset, [where] if where else [])


def filtered(dataset: xr.Dataset, where: Sequence[str]) -> xr.Dataset:
    """The points that meet every condition, with their samples in step."""
    return select_points(dataset, matching(dataset, where)) if where else dataset


def open_points(run: RunInfo, where: Sequence[str] = ()) -> xr.Dataset:
    """In terms of the chosen quantity."""
    return in_costs(filtered(judged(open_run(run)), where))


def sorted_points(dataset: xr.Dataset) -> xr.Dataset:
    """The points in the sweep's order, rather than that in which they finished."""
    return select_points(
        dataset, in_sweep_order(to_frame(dataset, []), RunAttributes.read(dataset.attrs)).index
    )


def load_readable(runs: Iterable[RunInfo], as_stored: bool = False) -> list[tuple[RunInfo, xr.Dataset]]:
    """Each run in memory, but for those that are damaged or gone."""
    return list(each_readable(runs, lambda run: open_run(run, as_stored=as_stored).load()))


def joined_runs(opened: Sequence[tuple[RunInfo, xr.Dataset]]) -> xr.Dataset:
    """The runs end to end, in memory. The attribute `runs` holds each one's attributes."""
    runs, datasets = zip(*opened, strict=True)
    templates = {str(name): column for dataset in datasets for name, column in dataset.variables.items()}
    counts = {f"{table}_count" for table in chain(SERIES, *map(series_tables, datasets))}
    columns = {
        name: _joined(datasets, name, template, 0 if name in counts else np.nan)
        for name, template in templates.items()
    }
    lengths = [dataset.sizes["point"] for dataset in datasets]
    for axis, values in (("sweep", [run.sweep for run in runs]), ("run", [run.name for run in runs])):
        columns[axis] = xr.Variable("point", np.repeat(np.array(values, dtype=_TEXT), lengths))
    attributes = {
        "runs": {full_name(run): dataset.attrs for run, dataset in zip(runs, datasets, strict=True)},
        "axis_values": runs[-1].record.axis_values,
    }
    coordinates = [name for name, column in columns.items() if column.dtype == _TEXT or is_axis(name)]
    return xr.Dataset(columns, attrs=attributes).set_coords(coordinates)


def _joined(datasets: Sequence[xr.Dataset], name: str, template: xr.Variable, missing: float) -> xr.Variable:
    """One column of all the runs.

    It is text if any run has it as text, and has the value `missing` in the runs that lack it.
    """
    (dimension,) = template.dims
    parts = [
        dataset[name].values if name in dataset else np.full(dataset.sizes.get(dimension, 0), missing)
        for dataset in datasets
    ]
    if any(part.dtype == _TEXT for part in parts):
        parts = [p if p.dtype == _TEXT else np.array([axis_text(v) for v in p], dtype=_TEXT) for p in parts]
    return xr.Variable(dimension, np.concatenate(parts), template.attrs)


def _current_runs(store: StorePath, owner: Owner) -> xr.Dataset:
    runs = []
    for run in filter(None, (current_run(runs_of(store, sweep, owner)) for sweep in readable_sweeps(store))):
        if run.problem or is_readable(run):
            runs.append(run)
        else:
            text = f"{full_name(run)} is left out: its format needs a newer release"
            warnings.warn(text, StoreWarning, stacklevel=3)
    if not (opened := load_readable(runs, as_stored=True)):
        raise ConfigError(f"{store} has no run to read{f' with {owner}' if str(owner) else ''}.")
    return joined_runs(opened)
