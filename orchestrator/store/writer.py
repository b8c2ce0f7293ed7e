"""The one writer of a run. A commit writes chunks, then the group's metadata in one atomic step."""

import json
import os
import socket
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from types import MappingProxyType
from typing import Any

from msgspec.structs import asdict

import orchestrator
from orchestrator.model.observations import Observation
from orchestrator.model.rows import BuildRow, Row
from orchestrator.model.runs import DriverProcess, RunAttributes
from orchestrator.store import schema
from orchestrator.store.columns import Column
from orchestrator.store.location import Location
from orchestrator.store.runs import current_user, new_run_name, process_space
from orchestrator.store.schema import ColumnType

_POINT_CHUNK = 32768
_SERIES_CHUNK = 131072
_BUILD_CHUNK = 256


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
        started = datetime.now(UTC)
        self.sweep = sweep
        self.name = new_run_name(started, current_user(), tag)
        own = RunAttributes(
            format_version=schema.FORMAT_VERSION,
            product_version=orchestrator.__version__,
            sweep=sweep,
            run=self.name,
            user=current_user(),
            tag=tag,
            state="running",
            started_at=started.isoformat(),
            driver=DriverProcess(socket.gethostname(), os.getpid(), process_space()),
        )
        self._given = attributes or {}
        self.record = RunAttributes.read({**own.plain(), **self._given})
        self.exists = False
        self._location = location
        self._build_ids: set[str] = set()
        self._statuses: list[str] = []
        observed = schema.point_columns(*observations)
        series = {**schema.SERIES, **schema.series_columns(*observations)}
        self._point_columns = _table(
            {**schema.AXES, **(extra_axes or {}), **schema.RESULTS, **observed}, "point"
        )
        self._counts = {name: Column(f"{name}_count", "int", "point", _POINT_CHUNK) for name in series}
        self._series = {name: _table(types, name) for name, types in series.items()}
        self._build_columns = _table(schema.BUILDS, "build")

    @property
    def url(self) -> str:
        return f"{self._location.url}/{self.sweep}/{self.name}"

    @property
    def attributes(self) -> Mapping[str, Any]:
        """As the next commit will store them."""
        return MappingProxyType({**self._given, **self.record.plain()})

    def append(self, rows: Sequence[Row]) -> None:
        """Raises KeyError, and appends nothing, if a row has a value for a column that the run lacks."""
        given = {name for row in rows for name in (*row.named, *row.observed)}
        if unknown := given - {column.name for column in self._columns()}:
            raise KeyError(f"this run has no column {', '.join(sorted(unknown))}")
        records = [row.columns() for row in rows]
        added = {c: [_stored(record.get(c.name), c.kind) for record in records] for c in self._point_columns}
        for table, columns in self._series.items():
            added[self._counts[table]] = [len(record.get(columns[0].name, ())) for record in records]
            added |= {c: [value for record in records for value in record.get(c.name, ())] for c in columns}
        # All are converted first: a bad value must not leave some columns longer than the others.
        for column, values in [(column, column.converted(values)) for column, values in added.items()]:
            column.extend(values)
        counts = self.record.counts
        for row in rows:
            counts[row.status] = counts.get(row.status, 0) + 1
            self._statuses.append(sys.intern(row.status))

    def correct(self, changes: Mapping[int, Mapping[str, Any]]) -> None:
        """Changes rows, by their position and column. Readers see all of it with the next commit, or none."""
        if unknown := {name for values in changes.values() for name in values} - set(schema.CORRECTABLE):
            raise KeyError(f"a stored row keeps its {', '.join(sorted(unknown))}")
        for column in self._point_columns:
            if column.name in schema.CORRECTABLE:
                own = {
                    i: _stored(v[column.name], column.kind) for i, v in changes.items() if column.name in v
                }
                column.correct(own, self._read)
        for position, values in changes.items():
            self._statuses[position] = values.get("status", self._statuses[position])
        self.record.counts = dict(Counter(self._statuses))

    def add_builds(self, builds: Iterable[BuildRow]) -> None:
        new = {build.build_id: asdict(build) for build in builds if build.build_id not in self._build_ids}
        self._build_ids.update(new)
        for column in self._build_columns:
            column.extend([_stored(build[column.name], "text") for build in new.values()])

    def commit(self) -> None:
        columns = self._columns()
        files = {key: chunk for column in columns for key, chunk in column.unwritten_chunks().items()}
        if not self.exists:
            self._make_parent_groups()
        self._write(files)
        self._write({"zarr.json": self._group_metadata()})
        self.exists = True
        for column in columns:
            column.mark_written()

    def close(self, state: str = "finished") -> None:
        """Makes the last commit. `state` is `finished`, `interrupted` or `failed`."""
        self.commit()
        # For readers that ignore consolidated metadata.
        self._write({f"{column.name}/zarr.json": _encoded(column.metadata()) for column in self._columns()})
        self.record.state = state
        self.commit()

    def _columns(self) -> list[Column]:
        series = [column for columns in self._series.values() for column in columns]
        return [*self._point_columns, *self._counts.values(), *series, *self._build_columns]

    def _read(self, key: str) -> bytes | None:
        return self._location.read(f"{self.sweep}/{self.name}/{key}")

    def _write(self, files: Mapping[str, bytes]) -> None:
        self._location.write({f"{self.sweep}/{self.name}/{key}": content for key, content in files.items()})

    def _make_parent_groups(self) -> None:
        group = _encoded({"zarr_format": 3, "node_type": "group", "attributes": {}})
        keys = ("zarr.json", f"{self.sweep}/zarr.json")
        self._location.write({key: group for key in keys if self._location.read(key) is None})

    def _group_metadata(self) -> bytes:
        self.record.updated_at = datetime.now(UTC).isoformat()
        columns = self._columns()
        # Text is stored as coordinates because `Dataset.where` fails on text variables.
        coordinates = [c.name for c in columns if c.kind == "text" or schema.is_axis(c.name)]
        return _encoded(
            {
                "zarr_format": 3,
                "node_type": "group",
                "attributes": {**self.attributes, "coordinates": " ".join(coordinates)},
                "consolidated_metadata": {
                    "kind": "inline",
                    "must_understand": False,
                    "metadata": {column.name: column.metadata() for column in columns},
                },
            }
        )


def _table(kinds: Mapping[str, ColumnType], dimension: str) -> list[Column]:
    chunk = {"point": _POINT_CHUNK, "build": _BUILD_CHUNK}.get(dimension, _SERIES_CHUNK)
    return [Column(name, kind, dimension, chunk) for name, kind in kinds.items()]


def _stored(value: Any, kind: ColumnType) -> Any:
    if value is None:
        return schema.MISSING[kind]
    # A path or argument that was not UTF-8 holds surrogates, which cannot be encoded.
    return str(value).encode(errors="replace").decode() if kind == "text" else value


def _encoded(metadata: Mapping[str, Any]) -> bytes:
    return json.dumps(metadata, ensure_ascii=False).encode(errors="replace")
