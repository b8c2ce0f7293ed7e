"""Where the loops of a source file begin and end.

Compilers place a loop at its header, at a statement inside it or at its directive. Knowing the extents
lets all of them, and the instructions, meet in one row.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import NamedTuple

from orchestrator.model.languages import language_of

_DIRECTIVE = re.compile(r"\s*(#\s*pragma\s+|[!c*]\$)(omp|acc)\b(?!\s*end)", re.IGNORECASE)
_C_NOISE = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|^[ \t]*#(?:.*\\\n)*.*""", re.M
)
_C_TOKEN = re.compile(r"\b(?:for|while|do|if|else|switch)\b|[(){};]")
_FORTRAN_DO = re.compile(r"\s*(?:\d+\s+)?(?:\w+\s*:\s*)?do(?:\s+(\d+)\b|\s+[a-z]|\s*$)", re.IGNORECASE)
_FORTRAN_END = re.compile(r"\s*(?:(\d+)\s+)?(end\s*do\b)?", re.IGNORECASE)


class SourceLine(NamedTuple):
    path: Path
    line: int


@dataclass(frozen=True)
class SourceLoop:
    first: int  # The line of its directive, else `line`.
    line: int
    last: int
    directive: str


class SourceLoops:
    """Reads each file once: from `given`, if it is there."""

    def __init__(self, given: Mapping[Path, bytes] | None = None) -> None:
        self._given = given or {}
        self._files: dict[Path, tuple[list[str], list[SourceLoop]]] = {}

    def text(self, place: SourceLine) -> str:
        lines = self._read(place.path)[0]
        return lines[place.line - 1].strip() if 0 < place.line <= len(lines) else ""

    def loop_around(self, place: SourceLine) -> SourceLoop | None:
        """The innermost one; the outermost of those that begin on one line."""
        around = [loop for loop in self._read(place.path)[1] if loop.first <= place.line <= loop.last]
        return max(around, key=lambda loop: loop.line, default=None)

    def _read(self, path: Path) -> tuple[list[str], list[SourceLoop]]:
        if path not in self._files:
            content = self._given.get(path) or (path.read_bytes() if path.is_file() else b"")
            text = TextIOWrapper(BytesIO(content), "utf-8-sig", "replace").read()
            lines = text.split("\n")
            # A manifest cannot name a .f77 file, but a program's own build can compile one.
            fortran = language_of(path.name) == "fortran" or path.suffix.lower() == ".f77"
            extents = _fortran_loops(lines) if fortran else _c_loops(text)
            self._files[path] = lines, [_with_directive(lines, *extent) for extent in extents]
        return self._files[path]


def _with_directive(lines: list[str], line: int, last: int) -> SourceLoop:
    first = line
    while first > 1 and (
        _DIRECTIVE.match(lines[first - 2]) or (first > 2 and lines[first - 3].endswith("\\"))
    ):
        first -= 1
    directive = " ".join(" ".join(lines[first - 1 : line - 1]).replace("\\", " ").split())
    return (
        SourceLoop(first, line, last, directive)
        if _DIRECTIVE.match(directive)
        else SourceLoop(line, line, last, "")
    )


def _fortran_loops(lines: list[str]) -> Iterator[tuple[int, int]]:
    opened: list[tuple[int, str | None]] = []
    for number, line in enumerate(lines, 1):
        for statement in line.partition("!")[0].split(";"):
            if begun := _FORTRAN_DO.match(statement):
                opened.append((number, begun[1]))
            elif ended := _FORTRAN_END.match(statement):
                if ended[2] and opened and opened[-1][1] is None:
                    yield opened.pop()[0], number
                while ended[1] and opened and opened[-1][1] == ended[1]:
                    yield opened.pop()[0], number


def _c_loops(text: str) -> Iterator[tuple[int, int]]:
    code = _C_NOISE.sub(lambda noise: "\n" * noise[0].count("\n"), text)
    breaks = [found.start() for found in re.finditer("\n", code)]
    found = list(_C_TOKEN.finditer(code))
    tokens = [token[0] for token in found]
    closers = _closers(tokens)
    tails: set[int] = set()
    for at, token in enumerate(tokens):
        if token in ("for", "while", "do") and at not in tails:
            if token == "do":
                tails.add(_statement_end(tokens, closers, at + 1) + 1)
            end = min(_statement_end(tokens, closers, at), len(tokens) - 1)
            yield bisect_right(breaks, found[at].start()) + 1, bisect_right(breaks, found[end].start()) + 1


def _closers(tokens: list[str]) -> dict[int, int]:
    closers, opened = {}, []
    for at, token in enumerate(tokens):
        if token in "({":
            opened.append(at)
        elif token in ")}" and opened:
            closers[opened.pop()] = at
    return closers


def _statement_end(tokens: list[str], closers: dict[int, int], at: int) -> int:
    """The last token of the statement that begins at this one."""
    while at < len(tokens) and tokens[at] not in (";", "}"):
        token = tokens[at]
        if token == "{":
            return closers.get(at, at)
        if token in ("if", "do"):
            end = _statement_end(tokens, closers, at + 1)
            if token == "if" and tokens[end + 1 : end + 2] != ["else"]:
                return end
            at = end
        at = closers.get(at, at) + 1
    return at
