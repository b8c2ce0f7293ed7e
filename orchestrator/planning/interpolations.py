"""Resolves `${...}` in the composed config, once it is known that the result is within the limits."""

import re
from typing import Any

from omegaconf import OmegaConf

from orchestrator.errors import ConfigError
from orchestrator.model.limits import MAX_NESTING, cpu_limit, shortened
from orchestrator.planning.yaml_files import Extent

_Path = tuple[str, ...]

_REFERENCE = re.compile(r"(?<!\\)\$\{\s*(?:oc\.[\w.]+:\s*['\"]?)?(\.*)([\w.\[\]-]+)")
_SECONDS, _SECONDS_PER_VALUE = 0.5, 2e-3  # Several times what OmegaConf needs.


def resolve(values: dict[str, Any]) -> Any:
    extent = _Expansion(values).extent((), values)
    if "${" not in repr(values):
        return values
    # A key or a text that is itself computed, as in `${${name}}`, can hide a growth from `_Expansion`.
    seconds = _SECONDS + extent.values * _SECONDS_PER_VALUE
    endless = ConfigError(f"The config's interpolations were not resolved in the limit of {seconds:.1f} s")
    with cpu_limit(seconds, endless):
        return OmegaConf.to_container(OmegaConf.create(values), resolve=True)


class _Expansion:
    """Measures values as they will be once resolved, each of them once."""

    def __init__(self, root: dict[str, Any]) -> None:
        self._root = root
        self._known: dict[_Path, Extent] = {}
        self._open: list[_Path] = []

    def extent(self, path: _Path, value: Any) -> Extent:
        if path in self._known:
            return self._known[path]
        key = shortened(".".join(path)) or "The config"
        if path in self._open:
            raise ConfigError(f"{key}: its interpolations lead back to it, and would never end")
        if len(self._open) > MAX_NESTING:
            raise ConfigError(f"{key}: keys and interpolations are limited to {MAX_NESTING} levels")
        self._open.append(path)
        self._known[path] = extent = self._measured(path, value)
        self._open.pop()
        if excess := extent.excess():
            raise ConfigError(f"{key}, with any interpolations written out, has {excess}")
        return extent

    def _measured(self, path: _Path, value: Any) -> Extent:
        if isinstance(value, dict | list):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            return sum((self.extent((*path, str(key)), item) for key, item in items), Extent()).nested()
        if not isinstance(value, str):
            return Extent(1)
        targets = (
            (*(path[: -len(dots)] if dots else ()), *re.findall(r"[\w-]+", key))
            for dots, key in _REFERENCE.findall(value)
        )
        return sum(map(self._extent_at, targets), Extent(1, len(value)))

    def _extent_at(self, path: _Path) -> Extent:
        value: Any = self._root
        for key in path:
            if isinstance(value, dict) and key in value:
                value = value[key]
            elif isinstance(value, list) and key.isdecimal() and int(key) < len(value):
                value = value[int(key)]
            else:
                return Extent(1)  # The name of a resolver or a variable, or a mistake that OmegaConf reports.
        return self.extent(path, value)
