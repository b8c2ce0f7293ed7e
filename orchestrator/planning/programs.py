"""The manifest keys of an existing program. docs/programs.md explains each."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from orchestrator.errors import ConfigError, suggest
from orchestrator.model.expressions import fill, placeholder_names
from orchestrator.model.validation import BadValueError, parse, require
from orchestrator.model.work import Work
from orchestrator.planning.commands import BUILD_NAMES, read_command

SECONDS_IN = {"min": 60.0, "s": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}

# Only a plain name is a placeholder in a regex, where braces have meanings of their own.
_NAME_IN_REGEX = re.compile(r"(?<!\\)\{([A-Za-z_]\w*)\}")


def compile_regex(text: str, names: Mapping[str, Any]) -> re.Pattern[str]:
    filled = _NAME_IN_REGEX.sub(lambda found: re.escape(fill(found[0], names)), text)
    return re.compile(filled, re.MULTILINE)


def _group_count(key: str, regex: str) -> int:
    require(regex, key, "is empty")
    require("\b" not in regex, key, "write a regex in single quotes: in double ones, \\b is a backspace")
    try:
        return re.compile(_NAME_IN_REGEX.sub("0", regex)).groups
    except re.error as error:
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


@dataclass(frozen=True)
class ProgramKeys:
    """Commands and `output` can be written in several ways. Once made, they hold one form."""

    build: tuple[Any, ...] = ()  # words, with `commands.THEN` between steps
    clean: tuple[Any, ...] = ()
    run: tuple[Any, ...] = ()
    stdin: str | None = None
    time: TimeSpec | None = None
    regions: Mapping[str, TimeSpec] = field(default_factory=dict)
    expect: tuple[str, ...] = ()
    output: Any = None  # a mapping from name to OutputSpec

    def __post_init__(self) -> None:
        for key in ("build", "clean", "run"):
            object.__setattr__(self, key, read_command(key, getattr(self, key)))
        object.__setattr__(self, "output", _read_outputs(self.output))
        for key in ("build", "clean", "stdin", "time", "regions", "expect", "output"):
            require(self.run or not getattr(self, key), "run", f"this key is required with `{key}`")
        require(self.build or not self.clean, "clean", "there is no `build` to clean for")
        require(not (self.time and self.regions), "", "give time or regions, not both")
        require(all(map(str.strip, self.regions)), "regions", "a region needs a name")
        for regex in self.expect:
            _group_count("expect", regex)
            require(
                not compile_regex(_NAME_IN_REGEX.sub("0", regex), {}).search(""),
                "expect",
                "matches any output",
            )

    @property
    def timings(self) -> Mapping[str, TimeSpec]:
        """By region. Empty if the time is that of the whole process."""
        return self.regions or ({"": self.time} if self.time else {})

    def program_texts(self) -> tuple[str, ...]:
        """Everything that may hold placeholders."""
        regexes = [*self.expect, *(spec.regex for spec in (*self.timings.values(), *self.output.values()))]
        in_regexes = [found[0] for regex in regexes for found in _NAME_IN_REGEX.finditer(regex)]
        return (*self.build, *self.clean, *self.run, self.stdin or "", *in_regexes)

    def check_placeholders(self, names: Mapping[str, Any]) -> None:
        building = len(self.build) + len(self.clean)
        for index, text in enumerate(self.program_texts()):
            if index >= building and (misplaced := placeholder_names(text) & set(BUILD_NAMES)):
                raise ConfigError(f"{{{misplaced.pop()}}} is for `build` and `clean` only")
            fill(text, {**dict.fromkeys(BUILD_NAMES if index < building else (), ""), **names})


def _read_outputs(given: Any) -> dict[str, OutputSpec]:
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
