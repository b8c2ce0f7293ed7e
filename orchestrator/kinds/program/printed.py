"""Reads times and results from what a program printed. Whatever could be misread is refused."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from statistics import median
from typing import Any

from orchestrator.errors import PointError
from orchestrator.kinds.program.outputs import SECONDS_IN, TimeSpec, compile_regex
from orchestrator.model.limits import shortened
from orchestrator.processes.matching import Matcher
from orchestrator.processes.output import last_lines

MAX_NUMBERS = 1_000_000

_TAKE: Mapping[str, Callable[[Sequence[float]], float]] = {
    "first": lambda values: values[0],
    "last": lambda values: values[-1],
    **{function.__name__: function for function in (min, max, median, sum)},
}
# Fortran writes 1.0D-03, and drops the letter when the exponent has three digits.
_FORTRAN_EXPONENT = re.compile(r"(?<=[\d.])(?:[dDqQ](?=[-+]?\d)|(?=[-+]\d{3}$))")
_GOES_ON_BEFORE = re.compile(r"(?:\d\.?|\d\.?[eEdD][-+]?|(?<![\w.])\.)\Z")
_GOES_ON_AFTER = re.compile(r"\.?\d|\.?[eEdD][-+]?\d")


@dataclass(frozen=True)
class PrintedTime:
    seconds: float
    step: float  # of its last digit, in seconds


def read_time(spec: TimeSpec, names: Mapping[str, Any], output: str, matcher: Matcher) -> PrintedTime:
    numbers = read_numbers(spec.regex, names, output, matcher)
    if spec.take is None and len(set(numbers)) > 1:
        shown = ", ".join(map(str, numbers[:4]))
        remedy = f"Narrow it, or set `take` to one of {', '.join(_TAKE)}"
        raise unexpected(f"'{spec.regex}' matches {len(numbers)} times ({shown}). {remedy}", output)
    unit = SECONDS_IN[spec.unit]
    values = [float(number) for number in numbers]
    seconds = _TAKE[spec.take or "first"](values) * unit
    if not all(0 <= value < math.inf for value in values):
        raise unexpected(
            f"'{spec.regex}' found {', '.join(map(str, values[:4]))}, which is not a time", output
        )
    if seconds == 0:
        raise unexpected("it printed a time of zero: raise the size, or print more digits", output)
    return PrintedTime(seconds, unit * 10.0 ** min(int(number.as_tuple().exponent) for number in numbers))


def read_numbers(regex: str, names: Mapping[str, Any], output: str, matcher: Matcher) -> list[Decimal]:
    """Every group of every match."""
    pattern = compile_regex(regex, names)
    most, width = MAX_NUMBERS // pattern.groups, 2 * (pattern.groups + 1)
    spans = matcher.spans(pattern, output, most + 1)
    if len(spans) > most * width:
        raise unexpected(f"'{regex}' finds more than the limit of {MAX_NUMBERS:,} numbers", output)
    found = [
        _number(regex, output, spans[match : match + 2], *spans[group : group + 2])
        for match in range(0, len(spans), width)
        for group in range(match + 2, match + width, 2)
        if spans[group] >= 0
    ]
    if not found:
        raise unexpected(f"'{regex}' matches nothing", output)
    return found


def unexpected(problem: str, output: str) -> PointError:
    ending = f"Its last output:\n{last_lines(output)}" if output.strip() else "It printed nothing"
    return PointError("wrong", f"{problem}. {ending}")


def _number(regex: str, output: str, match: Sequence[int], start: int, end: int) -> Decimal:
    """The number in a group's span. `match` is the span of the whole match."""
    text = output[start:end]
    before, after = output[max(0, start - 8) : start], output[end : end + 8]
    # A comma that the regex does not mention may be a decimal mark, or separate thousands.
    beside_a_comma = (
        start == match[0] and re.search(r"\d,\Z", before) and re.match(r"\d+$|\d{3}\.", text)
    ) or (end == match[1] and re.match(r",\d", after) and text.isdigit())
    is_cut = (_GOES_ON_BEFORE.search(before + " " * text[:1].isspace()) and text[:1] not in "+-") or (
        _GOES_ON_AFTER.match(after) and not text[-1:].isspace()
    )
    if is_cut or beside_a_comma:
        text = shortened(text)
        whole = f"{before}{text}{after}".strip()
        raise unexpected(rf"'{regex}' takes '{text}' out of a longer number, in {whole!r}. Try (\S+)", output)
    try:
        return Decimal(_FORTRAN_EXPONENT.sub("e", text.strip().rstrip(",;")))
    except InvalidOperation:
        raise unexpected(f"'{regex}' found {text[:60]!r}, which is not a number", output) from None
