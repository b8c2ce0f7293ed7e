"""Runs as xarray datasets."""

from collections.abc import Sequence

import xarray as xr

from analysis.expressions import matching
from analysis.finding import Owner, StorePath, find_run
from orchestrator.store.reader import open_run, select_points
from orchestrator.store.runs import RunInfo


def open_points(run: RunInfo, where: Sequence[str] = ()) -> xr.Dataset:
    """The run's points that meet every condition, with their samples in step."""
    dataset = open_run(run)
    return select_points(dataset, matching(dataset, where)) if where else dataset


def load(store: StorePath, sweep: str, *, user: str | None = None, tag: str | None = None) -> xr.Dataset:
    return open_points(find_run(store, sweep, Owner(user, tag)))
