"""Finds the values that must not be stored or shown, and puts their names in their place."""

import json
import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, Self

from orchestrator.model.nodes import affects_timing

HIDDEN = "<hidden>"
SHELL_KEYS = ("prologue", "directives")

# Shorter values are words and numbers that any text may hold by chance.
_SHORTEST, _SHORTEST_SECRET = 8, 4
_PLAINLY_SECRET = re.compile(
    r"(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|(API|ACCESS|PRIVATE|LICEN[CS]E|AUTH)[_-]?KEY(_ID)?)"
    r"(_?\d+)?$|(^|_)(SECRET|PASSWORD)_",
    re.IGNORECASE,
)
_PERHAPS_SECRET = re.compile(r"(^|[_-])(TOKEN|KEY|PASS|PAT|AUTH|CREDS?|LICEN[CS]E)([_-]|$)", re.IGNORECASE)
_COMPILERS = ("CC", "CXX", "FC", "F77", "F90")
_VALUE = r"""("[^"]*"|'[^']*'|[^\s;,&|"']+)"""
_ASSIGNMENT = re.compile(rf"(?<![\w-])(?:-D|--?)?([A-Za-z_][\w-]*)=(?={_VALUE})")
_ARGUMENT = re.compile(rf"(?<![\w-])(?:--|setenv +)([\w-]+) +{_VALUE}|\b(Bearer) +{_VALUE}")
_URL_PASSWORD = re.compile(r"://(?:[^\s/@:]*:)?([^\s/@]+)@")

_Named = tuple[str, str]  # a name, and its value


def is_secret_name(name: str) -> bool:
    """Whether a variable plainly holds a secret. SORT_KEY and MAX_TOKENS do not."""
    return bool(_PLAINLY_SECRET.search(name))


@cache
def may_be_secret_name(name: str) -> bool:
    return is_secret_name(name) or bool(_PERHAPS_SECRET.search(name))


def is_long_enough(name: str, value: str) -> bool:
    """Whether a text that holds this value is unlikely to do so by chance."""
    return len(value.strip()) >= (_SHORTEST_SECRET if may_be_secret_name(name) else _SHORTEST)


class Replacer:
    """Puts `$NAME` in place of each value, also where a shell, Python or JSON has quoted it."""

    def __init__(self, values: Iterable[_Named] = ()) -> None:
        self._names: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for name, value in values:
            if value not in self._names:
                counts[name] += 1  # Different values stay different coordinates.
                shown = (
                    f"${name}"
                    if counts[name] == 1 or name.lower() in SHELL_KEYS
                    else f"${name}_{counts[name]}"
                )
                quoted = (repr(value)[1:-1], json.dumps(value)[1:-1], shlex.quote(f"{value} ")[1:-2])
                lines = (line.strip() for line in value.splitlines() if len(line.strip()) >= _SHORTEST)
                for form in (value, *quoted, *lines):
                    self._names.setdefault(form, shown)
        self._pattern = re.compile("|".join(map(_pattern, sorted(self._names, key=len, reverse=True))))

    def __bool__(self) -> bool:
        return bool(self._names)

    def __call__(self, data: Any) -> Any:
        """The text, or plain data with every text in it, without the values."""
        if isinstance(data, str) and self._names:
            return self._pattern.sub(lambda found: self._names[found[0]], data)
        if isinstance(data, Mapping) and self._names:
            return {key: self(item) for key, item in data.items()}
        return [self(item) for item in data] if isinstance(data, list | tuple) and self._names else data


class Secrets:
    """A run's secrets. The `certain` ones are named as secrets, and leave even coordinates.

    `possible` adds what else prologues and environments hold. They leave prose, commands and settings.
    """

    def __init__(self, certain: Iterable[_Named] = (), possible: Iterable[_Named] = ()) -> None:
        certain = list(certain)
        self.certain, self.possible = Replacer(certain), Replacer([*certain, *possible])

    @classmethod
    def of(cls, config: Mapping[str, Any], from_environment: Iterable[_Named] = ()) -> Self:
        """Those of a config in plain data, of the variables that it took in, and of this process."""
        ambient = [
            (name, value)
            for name, value in os.environ.items()
            if len(value) >= _SHORTEST and may_be_secret_name(name)
        ]
        given = [
            (name, value)
            for name, value in (*from_environment, *_values_in(config, ()))
            if is_long_enough(name, value) and value != HIDDEN and not re.fullmatch(r"\$\w+", value)
        ]
        certain = [named for named in given if _is_certain(*named)]
        certain += [named for named in ambient if is_secret_name(named[0])]
        # What a sweep is made of is stored in any case, and messages must be able to name it.
        public = repr([config.get(key) for key in ("sweep", "tag", "store")])
        return cls(certain, [named for named in (*given, *ambient) if _is_possible(*named, public)])

    def out_of(self, columns: dict[str, Any]) -> dict[str, Any]:
        """A row's values, by column, without them."""
        if not self.possible:
            return columns
        return columns | {name: self.of_column(name)(v) for name, v in columns.items() if isinstance(v, str)}

    def of_column(self, name: str) -> Replacer:
        if name in ("message", "build_command", "build_log"):
            return self.possible
        can_hold_one = name in ("flags", "build_evidence") or name.startswith(("param_", "env_"))
        return self.certain if can_hold_one else _NOTHING


def _pattern(value: str) -> str:
    """A short value counts only as a whole word."""
    return re.escape(value) if len(value) >= _SHORTEST else rf"(?<![^\W_]){re.escape(value)}(?![^\W_])"


def _is_certain(name: str, value: str) -> bool:
    is_long = len(value) >= _SHORTEST and not value.startswith("/")
    return is_secret_name(name) or (is_long and may_be_secret_name(name))


def _is_possible(name: str, value: str, public: str) -> bool:
    """Paths, compilers and options are no secrets, and explaining a build needs them."""
    if value.startswith("/") or name in _COMPILERS or value in public:
        return False
    is_plain = value.isdigit() or affects_timing(name) or (value.startswith("-") and name != "DIRECTIVES")
    return may_be_secret_name(name) or not is_plain


def _values_in(data: Any, path: tuple[str, ...]) -> Iterator[_Named]:
    if isinstance(data, Mapping):
        for key, item in data.items():
            yield from _values_in(item, (*path, str(key)))
    elif isinstance(data, list | tuple):
        for item in data:
            yield from _values_in(item, path)
    elif isinstance(data, str) and path:
        yield from (("PASSWORD", found) for found in _URL_PASSWORD.findall(data) if len(found) >= _SHORTEST)
        name = path[-1].removeprefix("env_")
        if path[0] == "sweep":
            is_variable = name != path[-1] or "env" in path  # Older runs could have a secret one.
            named = [(name, data), *(_assigned(data) if "=" in data else ())]
            yield from (
                (n, v) for n, v in named if is_secret_name(n) and (is_variable or len(v) >= _SHORTEST)
            )
        elif name in SHELL_KEYS:
            yield from ((name.upper(), line.strip()) for line in data.splitlines())
            yield from _assigned(data)
        elif path[-2:-1] == ("env",):
            yield name, data
            yield from _assigned(data)


def _assigned(text: str) -> Iterator[_Named]:
    """The values that shell text gives to variables, and to options that are named as secrets."""
    for name, value in _ASSIGNMENT.findall(text):
        if not name.islower() or may_be_secret_name(name) or re.search(rf"(^|export ){name}=", text):
            yield name, value.strip("\"'")
    for name, value, bearer, token in _ARGUMENT.findall(text):
        if bearer or may_be_secret_name(name):
            yield name or "TOKEN", (value or token).strip("\"'")


_NOTHING = Replacer()
