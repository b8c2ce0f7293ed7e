"""`kernel.yaml`, validated. docs/manifest.md explains each key."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

import yaml

from orchestrator.errors import ConfigError
from orchestrator.model.nodes import DeviceKind
from orchestrator.model.validation import BadValueError, Scalar, parse, require
from orchestrator.model.work import Work
from orchestrator.planning.programs import ProgramKeys
from orchestrator.planning.sweep import IDENTIFIER

Intent = Literal["in", "out", "inout", "scratch"]
Order = Literal["C", "F"]
PerToolchain = tuple[str, ...] | Mapping[str, tuple[str, ...]]

RESERVED_NAMES = ("size", "threads", "ranks", "kernel", "variant", "device", "toolchain", "flags", "target")
_LANGUAGE_OF_SUFFIX = {
    ".c": "c",
    **dict.fromkeys((".cc", ".cpp", ".cxx"), "cpp"),
    **dict.fromkeys((".f", ".for", ".f90", ".f95", ".f03", ".f08"), "fortran"),
    ".cu": "cuda",
    ".py": "python",
}


def language_of(source: str) -> str | None:
    suffix = Path(source).suffix
    return "cpp" if suffix == ".C" else _LANGUAGE_OF_SUFFIX.get(suffix.lower())


@dataclass(frozen=True)
class ArgSpec:
    dtype: str
    shape: tuple[str, ...] = ()
    value: str | None = None
    intent: Intent = "in"
    fill: str | None = None
    init: str | None = None
    pitch: str | None = None
    order: Order | None = None

    def __post_init__(self) -> None:
        require(bool(self.shape) != (self.value is not None), "", "give shape (an array) or value (a scalar)")
        require(self.shape or self.intent == "in", "intent", "a scalar is passed by value; use shape: [1]")
        require(self.fill is None or self.init is None, "", "give fill or init, not both")
        has_contents = self.fill is not None or self.init is not None
        require(not has_contents or self.shape, "", "fill and init are for arrays")
        require(not has_contents or self.intent != "out", "intent", "`out` arrays are poisoned; use inout")


@dataclass(frozen=True)
class ParamSpec:
    default: Scalar | Mapping[str, Scalar] | None = None
    variants: tuple[str, ...] = ()
    macro: bool = True

    def applies_to(self, variant: str) -> bool:
        named = self.variants or (tuple(self.default) if isinstance(self.default, Mapping) else ())
        return not named or variant in named

    def default_for(self, variant: str) -> Scalar | None:
        return self.default.get(variant) if isinstance(self.default, Mapping) else self.default


@dataclass(frozen=True)
class LaunchSpec:
    entry: str
    grid: tuple[str, ...]
    block: tuple[str, ...]
    shared_bytes: str = "0"
    args: tuple[str, ...] = ()


@dataclass(frozen=True)
class Checks:
    reference: str | None = None
    tolerance: float | None = None

    def __post_init__(self) -> None:
        require((self.tolerance or 0) >= 0, "tolerance", "cannot be negative")


@dataclass(frozen=True)
class VariantSpec(Work, Checks, ProgramKeys):
    source: tuple[str, ...] = ()
    entry: str | None = None
    flags: PerToolchain = ()
    link: PerToolchain = ()
    toolchain: tuple[str, ...] = ()
    device: tuple[DeviceKind, ...] = ()
    args: tuple[str, ...] = ()
    scratch: Mapping[str, ArgSpec] = field(default_factory=dict)
    grid: tuple[str, ...] = ()
    block: tuple[str, ...] = ()
    shared_bytes: str = "0"
    launches: tuple[LaunchSpec, ...] = ()
    memory: Literal["host", "device"] = "host"
    root: str | None = None

    def __post_init__(self) -> None:
        Checks.__post_init__(self)
        ProgramKeys.__post_init__(self)
        if self.run:
            for key in ("entry", "link", "args", "scratch", "grid", "block", "launches", "reference"):
                require(
                    not getattr(self, key), key, "an existing program, which has `run`, does not take this"
                )
            return
        require(self.source, "source", "this key is required (or `run`, for an existing program)")
        require(self.entry or self.launches, "entry", "this key is required")
        for source in self.source:
            require(language_of(source), "source", f"'{source}' is not C, C++, Fortran, CUDA or Python")
        require(bool(self.grid) == bool(self.block), "", "a CUDA kernel needs both grid and block")
        is_cuda = "cuda" in self.languages
        require(is_cuda or self.kind != "cuda", "", "grid, block and launches need a .cu source")
        is_placed = self.kind == "cuda" or self.memory == "device" or self.device
        require(is_placed or not is_cuda, "", "give grid and block, or `memory: device` for a host entry")

    @property
    def languages(self) -> set[str]:
        return set(filter(None, map(language_of, self.source)))

    @property
    def kind(self) -> str:
        """The module of orchestrator.measuring.kinds that runs it; `cuda` runs `device_entry` too."""
        if self.run:
            return "program"
        if self.grid or self.launches:
            return "cuda"
        if "python" in self.languages:
            return "python"
        return "device_entry" if self.memory == "device" else "native"

    @property
    def device_kinds(self) -> tuple[DeviceKind, ...]:
        return self.device or (("gpu",) if self.kind in ("cuda", "device_entry") else ("cpu",))

    @property
    def all_launches(self) -> tuple[LaunchSpec, ...]:
        if self.grid and self.entry:
            return (LaunchSpec(self.entry, self.grid, self.block, self.shared_bytes), *self.launches)
        return self.launches


@dataclass(frozen=True)
class Manifest(Work, Checks):
    variants: Mapping[str, VariantSpec] = field(default_factory=dict)
    args: Mapping[str, ArgSpec] = field(default_factory=dict)
    params: Mapping[str, ParamSpec | Scalar] = field(default_factory=dict)
    description: str = ""
    root: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.variants, "variants", "this key is required")
        for name in self.params:
            is_free = IDENTIFIER.fullmatch(name) and name not in RESERVED_NAMES
            require(is_free, "params", f"'{name}' cannot name a param")

    def param(self, name: str) -> ParamSpec:
        """A param that the manifest does not declare is a macro without a default."""
        spec = self.params.get(name)
        return spec if isinstance(spec, ParamSpec) else ParamSpec(spec)


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as typed, for the schema to convert, and refuses a key that is given twice."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [entry for entry in entries if re.search(":(null|merge)$", entry[0])]
        for first, entries in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> str:
        # Text pasted from a web page has no-break spaces, which would not split a set of flags.
        return super().construct_scalar(node).replace("\N{NO-BREAK SPACE}", " ")

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.MarkedYAMLError(None, None, f"'{key.value}' is given twice", key.start_mark)
        return super().construct_mapping(node, deep)


def load_manifest(path: Path) -> Manifest:
    try:
        with path.open("rb") as file:
            return parse(Manifest, yaml.load(file, _TextLoader) or {})
    except (BadValueError, yaml.YAMLError, OSError) as error:
        raise ConfigError(f"{path}: {error}") from None
