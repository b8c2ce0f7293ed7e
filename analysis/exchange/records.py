"""What an importer hands over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from analysis.exchange.coded import Coded
from orchestrator.errors import ConfigError
from orchestrator.store import schema

MAX_COLUMNS = 1_000
MAX_CELLS = 100_000_000


@dataclass(frozen=True)
class Record:
    """One measurement under the store's column names, in seconds. Records at one point are its rounds."""

    values: Mapping[str, Any]
    samples: Sequence[float] = ()  # The calls inside this round, if the source has them.


@dataclass(frozen=True)
class Imported:
    """Records, held by column."""

    columns: Mapping[str, Coded]
    notes: Sequence[str] = ()
    samples: Sequence[Sequence[float]] = ()  # One for each record, or none at all.

    @classmethod
    def of(cls, records: Sequence[Record], notes: Sequence[str] = ()) -> "Imported":
        names = dict.fromkeys(["time", *(name for record in records for name in record.values)])
        refuse_large_table(len(records), len(names))
        columns = {name: Coded.of(record.values.get(name) for record in records) for name in names}
        return cls(columns, notes, [record.samples for record in records])

    def __len__(self) -> int:
        return len(self.columns["time"])

    def extra_axes(self) -> dict[str, schema.ColumnType]:
        kinds: dict[str, schema.ColumnType] = {}
        for name, column in self.columns.items():
            types = set(map(type, column.values)) - {type(None)} if schema.is_axis(name) else set()
            if types and name not in schema.AXES:
                if not name.replace("_", "").isalnum():
                    raise ConfigError(f"'{name}' cannot name an axis: use letters, digits and underscores.")
                kinds[name] = "text" if str in types else "float"
        return kinds


def refuse_large_table(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise ConfigError(
            f"An import has at most {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Split the file."
        )
