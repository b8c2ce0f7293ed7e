"""One row for each source loop: the compiler's remarks beside what its instructions show."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from orchestrator.evidence.control_flow import MachineLoop, find_loops
from orchestrator.evidence.counts import loop_counts
from orchestrator.evidence.disassembly import Function, Instruction
from orchestrator.evidence.line_table import LineTable
from orchestrator.evidence.remarks import Remark
from orchestrator.evidence.source_loops import SourceLine, SourceLoops
from orchestrator.model.evidence import Loop

MAX_LOOPS = 1000
_MAX_TEXT = 200
_OUTLINED = re.compile(r"\._omp_fn\.|omp_outlined|\.extracted|\.DIR\.OMP|__omp_offloading")
_SHARES_WORK = re.compile(r"omp\b.*\b(for|do|loop|taskloop|distribute)\b", re.IGNORECASE)


class LoopTable:
    def __init__(self, folder: Path, lines: LineTable) -> None:
        self._folder, self._lines = folder, lines
        self._sources = SourceLoops()
        self._rows: dict[object, Loop] = {}

    def add_code(self, function: Function) -> None:
        loops = find_loops(function.instructions)
        headers = [self._header_of(loop) for loop in loops]
        for number, loop in enumerate(loops):
            place = _like_its_siblings(number, loops, headers) or self._first_place(loop)
            row = self._row(place) if place else Loop("", 0)
            code = (*row.code, loop_counts(function, loop))
            self._rows[place or (function.name, number)] = replace(row, code=code)

    def add_remarks(self, remarks: Iterable[Remark]) -> None:
        for remark in remarks:
            header = self._header(remark.place)
            place = header or remark.place
            if place in self._rows or (header and place.path.is_relative_to(self._folder.parent)):
                self._rows[place] = _with_remark(self._row(place), remark)

    def rows(self, uses_openmp: bool) -> list[Loop]:
        rows = [_settled(row, uses_openmp) for row in self._rows.values()]
        return sorted(rows, key=lambda row: (not row.file, row.file, row.line))

    def _header(self, place: SourceLine) -> SourceLine | None:
        loop = self._sources.loop_around(place)
        return SourceLine(place.path, loop.line) if loop else None

    def _places(self, steps: Iterable[Instruction]) -> list[SourceLine]:
        return [place for step in steps if (place := self._lines.place(step.address))]

    def _first_place(self, loop: MachineLoop) -> SourceLine | None:
        return next(iter(self._places([*loop.exits, *loop.body])), None)

    def _header_of(self, loop: MachineLoop) -> SourceLine | None:
        """The test that leaves a loop is its header's. Failing that, most of its instructions decide."""
        for steps in (loop.exits[::-1], loop.body):
            if headers := Counter(filter(None, map(self._header, self._places(steps)))):
                return headers.most_common(1)[0][0]
        return None

    def _row(self, place: SourceLine) -> Loop:
        if place in self._rows:
            return self._rows[place]
        inside = place.path.is_relative_to(self._folder)
        loop = self._sources.loop_around(place)
        return Loop(
            str(place.path.relative_to(self._folder)) if inside else place.path.name,
            place.line,
            source=self._sources.text(place)[:_MAX_TEXT],
            directive=loop.directive[:_MAX_TEXT] if loop else "",
        )


def _with_remark(row: Loop, remark: Remark) -> Loop:
    known = getattr(row, remark.field)
    if remark.field in ("missed", "changes"):
        value = tuple(dict.fromkeys([*known, remark.value]))
    elif remark.field == "parallel":
        value = known or remark.value
    else:  # A loop is reported again for its remainder, which is narrower.
        value = max(known, remark.value)
    return replace(row, **{remark.field: value})


def _like_its_siblings(
    number: int, loops: Sequence[MachineLoop], headers: Sequence[SourceLine | None]
) -> SourceLine | None:
    """gcc's vector loops have only their statements' lines, which inlining can put outside any loop."""
    parent = loops[number].parent
    unknown = {None, None if parent is None else headers[parent]}
    siblings = {
        header for loop, header in zip(loops, headers, strict=True) if loop.parent == parent
    } - unknown
    return siblings.pop() if headers[number] is None and len(siblings) == 1 else headers[number]


def _settled(row: Loop, uses_openmp: bool) -> Loop:
    if row.vector_bytes or row.width > 1:
        # What it missed was about its remainder or its fall-back copy.
        gone = row.fully_unrolled and not row.code
        row = replace(row, reported_vectorised=True, missed=(), fully_unrolled=gone)
    if len(row.missed) > 1:
        row = replace(row, missed=tuple(reason for reason in row.missed if reason != "no reason given"))
    if uses_openmp and not row.parallel and _SHARES_WORK.search(row.directive):
        outlined = any(_OUTLINED.search(code.function) for code in row.code)
        if outlined or not row.code or "parallel" not in row.directive.lower():
            row = replace(row, parallel="OpenMP")
    return row
