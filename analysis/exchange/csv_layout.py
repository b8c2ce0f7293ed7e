"""Finding the table in a spreadsheet's CSV: its separator, its header, and what each column is."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from analysis.exchange.cells import time_unit
from orchestrator.errors import ConfigError, suggest
from orchestrator.store.schema import AXES, RESULTS, is_axis

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 100
_TOTALS = ("total", "totals", "grand total", "average")
_ALIASES = {
    **dict.fromkeys(("runtime", "run_time", "elapsed", "elapsed_time", "duration", "wall_time"), "time"),
    "problem_size": "size",
    "compiler": "toolchain",
    "compiler_flags": "flags",
    "num_threads": "threads",
}
_BRACKETED = re.compile(r"(.*?)\s*[(\[](.*)[)\]]")


@dataclass(frozen=True)
class Header:
    text: str
    name: str  # The store's column, or empty if it has none.
    unit: str = ""  # As written.

    @property
    def param(self) -> str:
        return f"param_{_snake(self.text)}"


@dataclass(frozen=True)
class Layout:
    separator: str
    headers: list[Header]
    rows: dict[int, list[str]]  # By line number, one cell for each header.
    notes: list[str]


def read_layout(text: str, renamed: Mapping[str, str]) -> Layout:
    """Finds the table in a CSV file's text. `renamed` gives the store's name for a header."""
    start, separator, headers = _find_header(text, renamed)
    headers = _without_rivals(headers, renamed)
    rows: dict[int, list[str]] = {}
    notes = []
    lines = list(_lines(text, separator))
    for line, cells in lines:
        if line <= start or _is_header(cells, headers):
            continue
        if cells[0].startswith("#") or (len(headers) > 1 and _is_remark(cells)):
            notes.append(f"Line {line} is not a row of the table: {' '.join(cells).strip()[:60]}")
        elif (
            cells[0].strip().casefold() in _TOTALS
            and line == lines[-1][0]
            and _is_new(cells[0], headers[0], rows)
        ):
            notes.append(f"Line {line} sums up the others, and is left out.")
        elif any(cell.strip() for cell in cells[len(headers) :]):
            raise ConfigError(
                f"Line {line} has {len(cells)} cells, but the header on line {start} has {len(headers)}."
            )
        else:
            rows[line] = (cells + [""] * len(headers))[: len(headers)]
    return Layout(separator, headers, rows, notes)


def _find_header(text: str, renamed: Mapping[str, str]) -> tuple[int, str, list[Header]]:
    """The row and separator that give a time column and the most other known names."""
    rows = (
        (line, separator, [_header(cell, renamed) for cell in cells])
        for separator in _SEPARATORS
        for line, cells in islice(_lines(text, separator), _TITLE_ROWS)
    )
    candidates = [row for row in rows if any(header.name == "time" for header in row[2])]
    if not candidates:
        raise ConfigError("No column is called `time`. Name the one to use with --column time=HEADER.")
    return max(candidates, key=lambda row: (_known(row[2]), sum(bool(h.text) for h in row[2]), -row[0]))


def _lines(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader if any(cell.strip() for cell in cells))


def _known(headers: list[Header]) -> int:
    return len({header.name for header in headers if header.name})


def _is_header(cells: list[str], headers: list[Header]) -> bool:
    return [cell.strip() for cell in cells] == [header.text for header in headers]


def _is_remark(cells: list[str]) -> bool:
    """Whether a line holds words alone."""
    first, *others = (cell.strip() for cell in cells if cell.strip())
    return not first[0].isdigit() and not others


def _is_new(cell: str, header: Header, rows: Mapping[int, list[str]]) -> bool:
    """Whether this word for a total names nothing else.

    A region can be called `total`, and so can a kernel that has other rows.
    """
    return header.name != "region" and all(row[0] != cell for row in rows.values())


def _snake(text: str) -> str:
    return re.sub(r"[\W_]+", "_", text).strip("_")


def _header(cell: str, renamed: Mapping[str, str]) -> Header:
    text = cell.strip()
    if prefixed := re.fullmatch(r"(param|env)_(\w+)", text, re.I):
        return Header(text, renamed.get(text.casefold(), f"{prefixed[1].lower()}_{prefixed[2]}"))
    bracketed = _BRACKETED.fullmatch(text)
    word, unit = (_snake(bracketed[1]), bracketed[2]) if bracketed else (_snake(text), "")
    stem, _, ending = word.casefold().rpartition("_")
    word = word.casefold()
    if not unit and time_unit(ending) and (stem or ending.endswith("seconds")) and ending != "min":
        word, unit = stem.removesuffix("_in") or "time", ending
    name = _ALIASES.get(word, word)
    return Header(text, renamed.get(text.casefold(), name if name in AXES or name in RESULTS else ""), unit)


def _without_rivals(headers: list[Header], renamed: Mapping[str, str]) -> list[Header]:
    """The headers, with each of the store's names given once.

    A column that the user named takes that name from any other. Two that both claim it are refused.
    """
    texts = [header.text.casefold() for header in headers]
    for text, name in renamed.items():
        if text not in texts:
            raise ConfigError(f"There is no column '{text}'. {suggest(text, (h.text for h in headers))}")
        if name and not is_axis(name) and name not in RESULTS:
            raise ConfigError(
                f"The store has no column '{name}'. {suggest(name, [*AXES, 'time', 'param_NAME'])}"
            )
    taken = set(renamed.values())
    headers = [
        Header(header.text, "") if header.name in taken and text not in renamed else header
        for header, text in zip(headers, texts, strict=True)
    ]
    for name in {header.name for header in headers} - {""}:
        if len(rivals := [f"'{header.text}'" for header in headers if header.name == name]) > 1:
            raise ConfigError(
                f"{' and '.join(rivals)} could each be `{name}`. Choose with --column {name}=HEADER."
            )
    return headers
