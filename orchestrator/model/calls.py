"""What a point means: the build that it needs and the call that it makes."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from orchestrator.errors import ConfigError
from orchestrator.model.arguments import Argument, resolve_argument, whole_number
from orchestrator.model.expressions import evaluate, fill, placeholder_names
from orchestrator.model.flags import split_flags
from orchestrator.model.kernel import Kernel
from orchestrator.model.manifest import ArgSpec, LaunchSpec, Order, VariantSpec
from orchestrator.model.nodes import DeviceKind
from orchestrator.model.points import Point
from orchestrator.model.settings import MeasureSettings, ToolchainSettings
from orchestrator.model.work import Work
from orchestrator.planning.sweep import FlagSets


@dataclass(frozen=True)
class BuildSpec:
    """Points with equal specs share a build."""

    kernel: str
    variant: str
    toolchain: str
    flags: tuple[str, ...]  # the variant's, the sweep's, then the macros
    link: tuple[str, ...]
    target: str
    entries: tuple[str, ...]
    names: tuple[tuple[str, Any], ...] = ()  # those that a program's build commands use
    flag_files: str = ""  # a digest of the files that the flags name, which a worker fills in


@dataclass(frozen=True)
class Launch:
    entry: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    shared_bytes: int
    args: tuple[str, ...]


@dataclass(frozen=True)
class Amounts:
    flops: float | None
    bytes: float | None
    items: float | None
    item_unit: str


@dataclass(frozen=True)
class Call:
    arguments: tuple[Argument, ...]  # the kernel's, then the variant's scratch arrays
    own_argument_count: int
    passed: tuple[str, ...]
    entry: str
    launches: tuple[Launch, ...]
    reference: str | None
    tolerance: float | None
    work: Mapping[str, Amounts]  # by region; a kernel has the one region ""


def for_toolchain(sets: FlagSets, name: str, toolchain: ToolchainSettings) -> tuple[str, ...]:
    if isinstance(sets, Mapping):
        return sets.get(name) or sets.get(toolchain.extends or "", ())
    return sets


@dataclass(frozen=True)
class Workload:
    """All that a worker needs to turn points into results."""

    kernels: Mapping[str, Kernel]
    toolchains: Mapping[str, ToolchainSettings]
    device_kinds: Mapping[str, DeviceKind]
    measure: MeasureSettings
    build_cache: str | None = None

    def variant(self, of: Point | BuildSpec) -> VariantSpec:
        return self.kernels[of.kernel].manifest.variants[of.variant]

    def regions(self, point: Point) -> tuple[str, ...]:
        return tuple(self.variant(point).regions) or ("",)

    def names(self, point: Point) -> dict[str, Any]:
        """What expressions and placeholders can use."""
        manifest = self.kernels[point.kernel].manifest
        defaults = {name: manifest.param(name).default_for(point.variant) for name in manifest.params}
        axes = {"size": point.size, "threads": point.threads, "ranks": point.ranks, "target": point.target}
        return {n: v for n, v in defaults.items() if v is not None} | axes | dict(point.params)

    def build_spec(self, point: Point) -> BuildSpec:
        kernel, variant, names = self.kernels[point.kernel], self.variant(point), self.names(point)

        def words(*texts: str) -> tuple[str, ...]:
            return tuple(fill(word, names) for text in texts for word in split_flags(text))

        with _blaming(kernel, f"variants.{point.variant}"):
            toolchain = self.toolchains[point.toolchain]
            flags = words(*for_toolchain(variant.flags, point.toolchain, toolchain))
            link = words(*for_toolchain(variant.link, point.toolchain, toolchain))
            entries = [launch.entry for launch in variant.all_launches] or [variant.entry or ""]
            filled = tuple(dict.fromkeys(fill(entry, names) for entry in entries))
            used = {name for text in (*variant.build, *variant.clean) for name in placeholder_names(text)}
        # Only plain names are placeholders here, so that braces in a macro's value arrive whole.
        for word in split_flags(point.flags):
            flags += (fill(word, names) if any(f"{{{name}}}" in word for name in names) else word,)
        if variant.kind != "python":
            macros = {name: value for name, value in point.params if kernel.manifest.param(name).macro}
            _refuse_redefinition(point.flags, macros)
            flags += tuple(f"-D{name}={value}" for name, value in macros.items())
        in_commands = tuple(sorted((name, names[name]) for name in used & names.keys()))
        return BuildSpec(
            point.kernel, point.variant, point.toolchain, flags, link, point.target, filled, in_commands
        )

    def call(self, point: Point) -> Call:
        kernel, variant, names = self.kernels[point.kernel], self.variant(point), self.names(point)
        manifest = kernel.manifest
        order: Order = "F" if variant.languages == {"fortran"} else "C"
        scratch = {n: replace(s, intent="scratch") if s.shape else s for n, s in variant.scratch.items()}
        specs = {} if variant.run else {**manifest.args, **scratch}
        arguments = tuple(_argument(kernel, name, spec, names, order) for name, spec in specs.items())
        passed = variant.args or tuple(specs)
        with _blaming(kernel, f"variants.{point.variant}"):
            variant.check_placeholders(names)
            regions: Mapping[str, Work] = variant.regions or {"": variant.time or Work()}
            return Call(
                arguments,
                len(manifest.args),
                passed,
                fill(variant.entry or "", names),
                tuple(_launch(launch, names, passed) for launch in variant.all_launches),
                None if variant.run else variant.reference or manifest.reference,
                manifest.tolerance if variant.tolerance is None else variant.tolerance,
                {name: _amounts((region, variant, manifest), names) for name, region in regions.items()},
            )


def _refuse_redefinition(flags: str, macros: Mapping[str, Any]) -> None:
    """The param's own -D comes last, so the row would name a value that never ran."""
    for name in set(re.findall(r"(?:^|\s)-[DU]\s*(\w+)", flags)) & macros.keys():
        raise ConfigError(f"sweep.flags: '{flags}' sets {name}, which is a param. Use sweep.params.{name}")


@contextmanager
def _blaming(kernel: Kernel, key: str) -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        raise ConfigError(f"{kernel.manifest_path}: {key}: {error}") from None


def _argument(kernel: Kernel, name: str, spec: ArgSpec, names: Mapping[str, Any], order: Order) -> Argument:
    with _blaming(kernel, f"args.{name}"):
        argument = resolve_argument(name, spec, names, order)
    if spec.init is None:
        return argument
    taken = kernel.function_parameters[spec.init]
    return replace(argument, init_names=tuple(i for i in names.items() if taken is None or i[0] in taken))


def _launch(spec: LaunchSpec, names: Mapping[str, Any], passed: tuple[str, ...]) -> Launch:
    if max(len(spec.grid), len(spec.block)) > 3:
        raise ConfigError("grid and block have at most three entries; quote an expression that has a comma")
    grid, block = (tuple(whole_number(text, names, 1) for text in axes) for axes in (spec.grid, spec.block))
    shared_bytes = whole_number(spec.shared_bytes, names)
    return Launch(fill(spec.entry, names), grid, block, shared_bytes, spec.args or passed)


def _amounts(most_specific_first: tuple[Work, ...], names: Mapping[str, Any]) -> Amounts:
    def first(key: str) -> Any:
        return next(filter(None, (getattr(work, key) for work in most_specific_first)), None)

    def amount(text: str | None) -> float | None:
        value = None if text is None else evaluate(text, names)
        if not isinstance(value, int | float | None):
            raise ConfigError(f"'{text}' is {value!r}, not a number")
        return value

    items = first("items")
    return Amounts(
        amount(first("flops")),
        amount(first("bytes")),
        amount(items and items.count),
        items.unit if items else "",
    )
