"""The one writer of a run. A commit writes chunks, then the group's metadata in one atomic step."""

import os
import socket
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from types import MappingProxyType
from typing import Any

import numpy as np
from msgspec.structs import asdict

import orchestrator
from orchestrator.errors import StoreError
from orchestrator.model.hiding import without_secrets
from orchestrator.model.observations import Observation
from orchestrator.model.rows import BuildRow, Row
from orchestrator.model.runs import DriverProcess, LogEntry, RunAttributes
from orchestrator.model.secrets import Secrets
from orchestrator.statistics.quantities import METRIC_PREFIX
from orchestrator.store import schema
from orchestrator.store.columns import Column
from orchestrator.store.location import Location
from orchestrator.store.metadata import column_metadata, parent_metadata, run_metadata
from orchestrator.store.names import COMMIT_MARK, new_run_name
from orchestrator.store.restoring import mark_lost_chunks, read_back
from orchestrator.store.runs import current_user, process_space, run_order
from orchestrator.store.schema import ColumnType

_POINT_CHUNK = 32768
_SMALLEST_POINT_CHUNK = 256
_MOST_POINT_CHUNKS = 16  # Each is a file for every column, and clusters have quotas of files.
_SERIES_CHUNK = 131072
_BUILD_CHUNK = 256
_LONG_VALUES = {"profile": _BUILD_CHUNK}  # Each commit writes a table's last chunk again.


class RunWriter:
    """Writes one run. Nothing reaches the store before the first `commit`.

    `record` holds the run's attributes, which may change between commits. `attributes` are its first values,
    as plain data.
    """

    def __init__(
        self,
        location: Location,
        sweep: str,
        extra_axes: Mapping[str, ColumnType] | None = None,
        tag: str = "",
        attributes: Mapping[str, Any] | None = None,
        observations: Sequence[type[Observation]] = (),
    ) -> None:
        order, started = run_order(location, sweep), datetime.now(UTC)
        follows = order.dated_after(started)
        self.sweep = sweep
        self.name = new_run_name(started, current_user(), tag, bool(follows))
        own = RunAttributes(
            format_version=schema.FORMAT_VERSION,
            product_version=orchestrator.__version__,
            sweep=sweep,
            run=self.name,
            user=current_user(),
            tag=tag,
            state="running",
            started_at=started.isoformat(),
            follows=follows,
            driver=DriverProcess(socket.gethostname(), os.getpid(), process_space()),
        )
        self._given = attributes or {}
        self.record = RunAttributes.read({**own.plain(), **self._given})
        self.secrets = Secrets()  # None of them is written.
        self.exists = False
        self._location, self._folder = location, f"{sweep}/{self.name}"
        self._metadata = b""  # as last committed
        self._build_ids: set[str] = set()
        self._statuses: list[str] = []
        observed = schema.point_columns(*observations)
        series = {**schema.SERIES, **schema.series_columns(*observations)}
        rows = _point_chunk(self.record.planned)
        self._point_columns = _table(
            {**schema.AXES, **(extra_axes or {}), **schema.RESULTS, **observed}, "point", rows
        )
        self._counts = {name: Column(f"{name}_count", "int", "point", rows) for name in series}
        self._series = {
            name: _table(types, name, _LONG_VALUES.get(name, _SERIES_CHUNK)) for name, types in series.items()
        }
        self._build_columns = _table(schema.BUILDS, "build", _BUILD_CHUNK)

    @property
    def url(self) -> str:
        return f"{self._location.url}/{self._folder}"

    @property
    def attributes(self) -> Mapping[str, Any]:
        """As the next commit will store them."""
        return MappingProxyType(without_secrets({**self._given, **self.record.plain()}, self.secrets))

    def append(self, rows: Sequence[Row]) -> None:
        """Raises KeyError, and appends nothing, if a row has a value for a column that the run lacks."""
        given = {name for row in rows for name in (*row.named, *row.observed)}
        if unknown := given - {column.name for column in self._columns()}:
            raise KeyError(f"this run has no column {', '.join(sorted(unknown))}")
        records = [self.secrets.out_of(row.columns()) for row in rows]
        added = {c: [storable(record.get(c.name), c.kind) for record in records] for c in self._point_columns}
        for table, columns in self._series.items():
            counts, *others = ([len(record.get(c.name, ())) for record in records] for c in columns)
            if any(other != counts for other in others):
                raise ValueError(f"the columns {table}_* of a row differ in length")
            added[self._counts[table]] = counts
            for column in columns:
                values = [value for record in records for value in record.get(column.name, ())]
                added[column] = (
                    [storable(text, "text") for text in values] if column.kind == "text" else values
                )
        # All are converted first: a bad value must not leave some columns longer than the others.
        for column, array in [(column, column.converted(values)) for column, values in added.items()]:
            column.extend(array)
        statuses = self.record.counts
        for row in rows:
            statuses[row.status] = statuses.get(row.status, 0) + 1
            self._statuses.append(sys.intern(row.status))

    def append_columns(self, given: Mapping[str, np.ndarray]) -> None:
        """Appends many rows at once. A series lies flat, beside its `_count`. Other columns are missing."""
        length = len(given["status"])
        for column in (*self._point_columns, *self._counts.values()):
            if column.name in given:
                column.extend(given[column.name])
            else:
                column.skip(length)
        for column in (column for columns in self._series.values() for column in columns):
            column.extend(given.get(column.name, ()))
        self._statuses += given["status"].tolist()
        self.record.counts = dict(Counter(self._statuses))

    def correct(self, changes: Mapping[int, Mapping[str, Any]]) -> None:
        """Changes rows, by their position and column. Readers see all of it with the next commit, or none."""
        names = {name for values in changes.values() for name in values}
        correctable = {*schema.CORRECTABLE, *(name for name in names if name.startswith(METRIC_PREFIX))}
        if unknown := names - correctable:
            raise KeyError(f"a stored row keeps its {', '.join(sorted(unknown))}")
        changes = {position: self.secrets.out_of(dict(values)) for position, values in changes.items()}
        for column in self._point_columns:
            if column.name in correctable:
                own = {
                    i: storable(v[column.name], column.kind) for i, v in changes.items() if column.name in v
                }
                column.correct(own, partial(read_back, self._location, self._folder))
        for position, values in changes.items():
            self._statuses[position] = values.get("status", self._statuses[position])
        self.record.counts = dict(Counter(self._statuses))

    def add_builds(self, builds: Iterable[BuildRow]) -> None:
        new = {
            b.build_id: self.secrets.out_of(asdict(b)) for b in builds if b.build_id not in self._build_ids
        }
        self._build_ids.update(new)
        for column in self._build_columns:
            column.extend([storable(build[column.name], "text") for build in new.values()])

    def commit(self) -> None:
        """Raises DamagedRunError if files of the run have been lost that cannot be written again."""
        try:
            self._commit()
        except StoreError as error:
            if not (self.exists and isinstance(error.__cause__, FileNotFoundError)):
                raise
            self._metadata = b""  # Its folder was deleted under a write.
            self._commit()

    def _commit(self) -> None:
        if not self.exists:
            self._make_parent_groups()
        self._write_chunks()
        is_disturbed = self.exists and self._location.read(f"{self._folder}/zarr.json") != self._metadata
        if is_disturbed:
            self._restore()
        self.record.updated_at = datetime.now(UTC).isoformat()
        metadata = run_metadata(self.attributes, self._columns())
        self._write({"zarr.json": metadata})
        self._metadata, is_first, self.exists = metadata, not self.exists, True
        for column in self._columns():
            column.mark_written()
        if is_first or is_disturbed:
            self._write_column_metadata(only=COMMIT_MARK)

    def close(self, state: str = "finished") -> None:
        """Reads the run back, and makes the last commit. `state` is `finished`, `interrupted` or `failed`."""
        self.commit()
        self._restore()
        self._write_column_metadata()
        self.record.state = state
        self.commit()

    def _write_chunks(self) -> None:
        self._write({key: chunk for c in self._columns() for key, chunk in c.unwritten_chunks().items()})

    def _write_column_metadata(self, only: str = "") -> None:
        """For readers that ignore consolidated metadata."""
        files = {f"{column.name}/zarr.json": column_metadata(column) for column in self._columns()}
        self._write({only: files[only]} if only else files)

    def _restore(self) -> None:
        """Writes again the chunks that have been deleted or changed under this run."""
        if restored := mark_lost_chunks(self._location, self._folder, self._columns()):
            self._make_parent_groups()
            self._write_chunks()
            text = f"{restored:,} of this run's files were deleted or changed, and have been written again."
            self.record.log.append(LogEntry(datetime.now(UTC).isoformat(timespec="seconds"), text))

    def _columns(self) -> list[Column]:
        series = [column for columns in self._series.values() for column in columns]
        return [*self._point_columns, *self._counts.values(), *series, *self._build_columns]

    def _write(self, files: Mapping[str, bytes]) -> None:
        self._location.write({f"{self._folder}/{key}": content for key, content in files.items()})

    def _make_parent_groups(self) -> None:
        keys = ("zarr.json", f"{self.sweep}/zarr.json")
        self._location.write({key: parent_metadata() for key in keys if self._location.read(key) is None})


def _point_chunk(planned: int) -> int:
    """A small run gets a chunk that just holds it, since commits and readers work on whole chunks."""
    fitting = max(_SMALLEST_POINT_CHUNK, 1 << planned.bit_length()) if planned else _POINT_CHUNK
    return max(min(fitting, _POINT_CHUNK), -(-planned // _MOST_POINT_CHUNKS))


def _table(kinds: Mapping[str, ColumnType], dimension: str, chunk: int) -> list[Column]:
    return [Column(name, kind, dimension, chunk) for name, kind in kinds.items()]


def storable(value: Any, kind: ColumnType) -> Any:
    if value is None:
        return schema.MISSING[kind]
    # A path or argument that was not UTF-8 holds surrogates, which cannot be encoded.
    return str(value).encode(errors="replace").decode() if kind == "text" else value
