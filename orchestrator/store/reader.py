"""Opening a run with xarray, so that damage raises an error and is never read as missing values."""

import json
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from orchestrator.errors import OrchestratorError
from orchestrator.store.checksums import CHUNKS_ATTRIBUTE, SEAL_ATTRIBUTE
from orchestrator.store.chunks import Chunks
from orchestrator.store.columns import dtype_of
from orchestrator.store.commits import open_commit
from orchestrator.store.consistency import wrong_rows, wrong_totals
from orchestrator.store.derived import completed, fit_to_show, lazy_values
from orchestrator.store.runs import RunInfo


def open_run(
    run: RunInfo, decode_times: bool = True, whole: bool = False, as_stored: bool = False
) -> xr.Dataset:
    """The rows committed so far, with every column of today's format. Raises RunError for a damaged run.

    A large run's columns are read and checked when they are first used, unless `whole` has all checked now.
    Any secrets are hidden, unless it is wanted `as_stored`.
    """
    chunks, dataset = open_checked(run, decode_times, whole)
    return completed(dataset if as_stored else fit_to_show(dataset, chunks.run.secrets), chunks.run.record)


def open_checked(run: RunInfo, decode_times: bool = True, whole: bool = False) -> tuple[Chunks, xr.Dataset]:
    """The run's last commit, and its columns as they are stored."""
    return open_commit(run, whole, partial(_opened, decode_times=decode_times, whole=whole))


def _opened(
    chunks: Chunks, group: dict[str, Any], decode_times: bool, whole: bool
) -> tuple[Chunks, xr.Dataset]:
    ours = (CHUNKS_ATTRIBUTE, SEAL_ATTRIBUTE)
    attributes = {name: value for name, value in chunks.run.attributes.items() if name not in ours}
    if chunks.is_small and chunks.is_as_written:
        return chunks, _decoded(chunks, attributes, decode_times)
    return chunks, _through_zarr(chunks, group | {"attributes": attributes}, decode_times, whole)


def _decoded(chunks: Chunks, attributes: dict[str, Any], decode_times: bool) -> xr.Dataset:
    """What Zarr would give. It takes ten times as long for a small run, and longer still to import."""
    columns = {}
    for name, array in sorted(chunks.arrays.items()):
        values = lazy_values(partial(chunks.values, name), array["shape"][0], dtype_of(array))
        column = xr.Variable(array["dimension_names"], values, array["attributes"])
        columns[name] = xr.coders.CFDatetimeCoder().decode(column) if decode_times else column
    coordinates = attributes.pop("coordinates").split()
    return xr.Dataset(
        {name: column for name, column in columns.items() if name not in coordinates},
        {name: column for name, column in columns.items() if name in coordinates},
        attributes,
    )


def _through_zarr(chunks: Chunks, group: dict[str, Any], decode_times: bool, whole: bool) -> xr.Dataset:
    from orchestrator.store.checked_store import CheckedStore

    run = chunks.run
    store = CheckedStore(chunks, json.dumps(group).encode())
    try:
        dataset: xr.Dataset = xr.open_zarr(
            store, chunks=None, consolidated=True, zarr_format=3, decode_times=decode_times
        )
        flaws = [] if chunks.has_checksums else list(wrong_totals(dataset, run.record))
        if not (chunks.has_checksums or flaws) and (whole or chunks.is_small):
            flaws = list(wrong_rows(dataset, run.record))
    except Exception as error:
        if run.is_sealed or isinstance(error, OrchestratorError | MemoryError):
            raise
        # Zarr and xarray have no one type of error for metadata that makes no sense.
        flaws = [f"zarr.json does not describe its columns ({error})"]
    if flaws:
        raise chunks.damage(flaws)
    return dataset


def series_tables(dataset: xr.Dataset) -> list[str]:
    """Those of added observers too."""
    return [str(table) for table in dataset.sizes if f"{table}_count" in dataset.variables]


def series_offsets(dataset: xr.Dataset, table: str) -> np.ndarray:
    """Row `i` of a whole run owns `offsets[i]:offsets[i + 1]` of this table."""
    # Rows of a run without the table have NaN for its count, once they are joined with others.
    return np.concatenate([[0], np.cumsum(np.nan_to_num(dataset[f"{table}_count"].values).astype(int))])


def select_points(dataset: xr.Dataset, rows: Any) -> xr.Dataset:
    """These rows (indices or a mask), with their samples and spans kept in step."""
    rows = np.arange(dataset.sizes["point"])[np.asarray(rows) if len(rows) else []]
    selection = {"point": rows}
    for table in series_tables(dataset):
        offsets = series_offsets(dataset, table)
        counts = np.diff(offsets)[rows]
        shifts = offsets[rows] - (np.cumsum(counts) - counts)
        selection[table] = np.arange(counts.sum()) + np.repeat(shifts, counts)
    return dataset.isel(selection)
