"""The manifest keys that say what to find in a program's output."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from orchestrator.errors import suggest
from orchestrator.model.expressions import fill
from orchestrator.model.limits import cpu_limit
from orchestrator.model.validation import BadValueError, parse, require
from orchestrator.model.work import Work

MAX_REGEX_LENGTH = 2_000
_SECONDS_ON_EMPTY_TEXT = 0.2
SECONDS_IN = {"min": 60.0, "s": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}

# Only a plain name is a placeholder in a regex, where braces have meanings of their own.
_NAME_IN_REGEX = re.compile(r"(?<!\\)\{([A-Za-z_]\w*)\}")


def compile_regex(text: str, names: Mapping[str, Any]) -> re.Pattern[str]:
    filled = _NAME_IN_REGEX.sub(lambda found: re.escape(fill(found[0], names)), text)
    return re.compile(filled, re.MULTILINE)


def _group_count(key: str, regex: str) -> int:
    require(regex, key, "is empty")
    require(len(regex) <= MAX_REGEX_LENGTH, key, f"a regex is limited to {MAX_REGEX_LENGTH:,} characters")
    require("\b" not in regex, key, "write a regex in single quotes: in double ones, \\b is a backspace")
    try:
        return re.compile(_NAME_IN_REGEX.sub("0", regex)).groups
    except (re.error, OverflowError, RecursionError) as error:
        raise BadValueError((key,), f"'{regex}' is not a regular expression: {error}") from None


@dataclass(frozen=True)
class TimeSpec(Work):
    regex: str = ""
    unit: str = "s"
    take: Literal["first", "last", "min", "max", "median", "sum"] | None = None

    def __post_init__(self) -> None:
        require(self.regex, "regex", "this key is required")
        one_group = (
            r"needs exactly one group, around the number, as in 'Time = (\S+) s'. Others can be (?:...)"
        )
        require(_group_count("regex", self.regex) == 1, "regex", one_group)
        require(
            self.unit in SECONDS_IN, "unit", f"unknown unit '{self.unit}'. {suggest(self.unit, SECONDS_IN)}"
        )


@dataclass(frozen=True)
class OutputSpec:
    regex: str
    tolerance: float | None = None

    def __post_init__(self) -> None:
        require(_group_count("regex", self.regex), "regex", r"needs a group around the number: 'sum = (\S+)'")
        require((self.tolerance or 0) >= 0, "tolerance", "cannot be negative")


def placeholders_in(regex: str) -> list[str]:
    return [found[0] for found in _NAME_IN_REGEX.finditer(regex)]


def check_expectation(regex: str) -> None:
    _group_count("expect", regex)
    pattern = compile_regex(_NAME_IN_REGEX.sub("0", regex), {})
    endless = BadValueError(("expect",), f"'{regex}' is too slow even on empty output. Simplify its repeats")
    with cpu_limit(_SECONDS_ON_EMPTY_TEXT, endless):
        require(not pattern.search(""), "expect", "matches any output")


def read_outputs(given: Any) -> dict[str, OutputSpec]:
    if isinstance(given, str) or (isinstance(given, Mapping) and isinstance(given.get("regex"), str)):
        given = {"output": given}
    elif isinstance(given, list):
        given = {f"output {number}": item for number, item in enumerate(given, 1)}
    return {
        name: spec
        if isinstance(spec, OutputSpec)
        else parse(OutputSpec, spec if isinstance(spec, Mapping) else {"regex": spec}, ("output", name))
        for name, spec in (given or {}).items()
    }
