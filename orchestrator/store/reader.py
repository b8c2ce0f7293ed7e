"""Opening a run with xarray, so that damage raises an error and is never read as missing values."""

import asyncio
import json
from typing import Any

import numpy as np
import xarray as xr
from zarr.abc.store import ByteRequest
from zarr.core.buffer import Buffer, BufferPrototype
from zarr.storage import MemoryStore

from orchestrator.errors import DamagedRunError, OrchestratorError, RunError
from orchestrator.store.checksums import CHUNKS_ATTRIBUTE, SEAL_ATTRIBUTE
from orchestrator.store.chunks import Chunks
from orchestrator.store.consistency import wrong_rows, wrong_totals
from orchestrator.store.derived import completed, fit_to_show
from orchestrator.store.location import locate
from orchestrator.store.runs import RunInfo, read_commit
from orchestrator.store.schema import SERIES

_READ_AT_ONCE_BYTES = 32 << 20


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
    run.check_format()
    location, failure, failed_on = locate(run.store), None, None
    while True:
        current, metadata = read_commit(location, run.sweep, run.name)
        if current is None:
            raise RunError(f"{run.url} has been deleted.")
        # Otherwise its writer has committed meanwhile, and may have replaced what was read.
        if failure and metadata == failed_on:
            raise failure
        current.check_format()
        try:
            return _opened(current, metadata, decode_times, whole)
        except DamagedRunError as error:
            if failure:
                raise
            failure, failed_on = error, metadata


def _opened(run: RunInfo, metadata: bytes, decode_times: bool, whole: bool) -> tuple[Chunks, xr.Dataset]:
    try:
        group = json.loads(metadata)
    except ValueError as error:
        raise DamagedRunError(f"{run.url} is damaged: zarr.json is garbled.") from error
    chunks = Chunks(run, group)
    is_small = chunks.size <= _READ_AT_ONCE_BYTES
    if (whole or is_small) and (flaws := list(chunks.flaws(keep=is_small))):
        raise chunks.damage(flaws)
    ours = (CHUNKS_ATTRIBUTE, SEAL_ATTRIBUTE)
    group["attributes"] = {name: value for name, value in run.attributes.items() if name not in ours}
    store = _CheckedStore(chunks, json.dumps(group).encode())
    try:
        dataset = xr.open_zarr(
            store, chunks=None, consolidated=True, zarr_format=3, decode_times=decode_times
        )
        flaws = [] if chunks.has_checksums else list(wrong_totals(dataset, run.record))
        if not (chunks.has_checksums or flaws) and (whole or is_small):
            flaws = list(wrong_rows(dataset, run.record))
    except Exception as error:
        if run.is_sealed or isinstance(error, OrchestratorError | MemoryError):
            raise
        # Zarr and xarray have no one type of error for metadata that makes no sense.
        flaws = [f"zarr.json does not describe its columns ({error})"]
    if flaws:
        raise chunks.damage(flaws)
    return chunks, dataset


class _CheckedStore(MemoryStore):
    """What Zarr reads a run through."""

    def __init__(self, chunks: Chunks, metadata: bytes) -> None:
        super().__init__(read_only=True)
        self._chunks, self._metadata = chunks, metadata

    async def get(
        self, key: str, prototype: BufferPrototype | None = None, byte_range: ByteRequest | None = None
    ) -> Buffer | None:
        content: bytes | None = self._metadata
        if key != "zarr.json":
            get = self._chunks.get
            content = get(key) if self._chunks.is_at_hand(key) else await asyncio.to_thread(get, key)
        if content is None:
            return None
        assert prototype
        return await MemoryStore({key: prototype.buffer.from_bytes(content)}).get(key, prototype, byte_range)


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
