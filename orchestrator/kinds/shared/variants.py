"""The manifest keys of kinds whose entry takes the kernel's `args`, and of those that launch it as a grid."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from orchestrator.errors import ConfigError, suggest
from orchestrator.model.arguments import ArgSpec, Argument, resolve_argument, whole_number
from orchestrator.model.calls import Call, Launch
from orchestrator.model.expressions import fill
from orchestrator.model.flags import FlagSets
from orchestrator.model.kernel import Kernel
from orchestrator.model.languages import LANGUAGE_NAMES, language_of
from orchestrator.model.manifest import Manifest
from orchestrator.model.validation import require
from orchestrator.model.variants import VariantSpec
from orchestrator.model.work import amounts_at


@dataclass(frozen=True)
class EntryVariant(VariantSpec):
    """A function that we call with arrays and scalars of our making."""

    entry: str | None = None
    link: FlagSets = ()
    args: tuple[str, ...] = ()
    scratch: Mapping[str, ArgSpec] = field(default_factory=dict)
    reference: str | None = None
    element_tolerance: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.source, "source", "this key is required (or `run`, for an existing program)")
        require(self.entries, "entry", "this key is required")
        require((self.element_tolerance or 0) >= 0, "element_tolerance", "cannot be negative")
        *others, last = LANGUAGE_NAMES.values()
        for source in self.source:
            require(language_of(source), "source", f"'{source}' is not {', '.join(others)} or {last}")

    @property
    def link_flags(self) -> FlagSets:
        return self.link

    @property
    def entries(self) -> tuple[str, ...]:
        return (self.entry,) if self.entry else ()

    def arg_specs(self, manifest: Manifest) -> Mapping[str, ArgSpec]:
        scratch = {n: replace(s, intent="scratch") if s.shape else s for n, s in self.scratch.items()}
        return {**manifest.args, **scratch}

    def passed_args(self, manifest: Manifest) -> tuple[str, ...]:
        return self.args or (*manifest.args, *self.scratch)

    def functions(self) -> Mapping[str, str | None]:
        return {"reference": self.reference} | {f"scratch.{n}.init": s.init for n, s in self.scratch.items()}

    def check(self, kernel: Kernel, key: str) -> None:
        super().check(kernel, key)
        manifest = kernel.manifest
        known = [*manifest.args, *self.scratch]
        require(len(known) == len(set(known)), f"{key}.scratch", "a name here is also in args")
        for name in self._named_args():
            require(name in known, f"{key}.args", f"there is no arg '{name}'. {suggest(name, known)}")
        if (self.reference or manifest.reference) and self.is_compiled:  # A script can return its result.
            has_output = any(arg.intent in ("out", "inout") for arg in manifest.args.values())
            require(has_output, "args", "a reference needs an arg with intent out or inout")

    def call(self, kernel: Kernel, key: str, names: Mapping[str, Any]) -> Call:
        manifest = kernel.manifest
        specs, passed = self.arg_specs(manifest), self.passed_args(manifest)
        arguments = tuple(self._argument(kernel, name, spec, names) for name, spec in specs.items())
        own = self.element_tolerance
        with kernel.blaming(key):
            return Call(
                entry=fill(self.entry or "", names),
                launches=self._launches_at(names, passed),
                work={"": amounts_at((self, manifest), names)},
                tolerance=manifest.tolerance if self.tolerance is None else self.tolerance,
                arguments=arguments,
                own_argument_count=len(manifest.args),
                passed=passed,
                reference=self.reference or manifest.reference,
                element_tolerance=manifest.element_tolerance if own is None else own,
            )

    def _argument(self, kernel: Kernel, name: str, spec: ArgSpec, names: Mapping[str, Any]) -> Argument:
        with kernel.blaming(f"args.{name}"):
            argument = resolve_argument(name, spec, names, "F" if self.languages == {"fortran"} else "C")
        if spec.init is None:
            return argument
        taken = kernel.function_parameters[spec.init]
        init_names = tuple(item for item in names.items() if taken is None or item[0] in taken)
        # One `init` may build on what another has drawn, so all are run again if any is.
        inits = (each.init for each in (spec, *kernel.manifest.args.values()) if each.init)
        is_random = any(own is None or "rng" in own for own in map(kernel.function_parameters.get, inits))
        return replace(argument, init_names=init_names, is_random=is_random)

    def _named_args(self) -> Iterable[str]:
        return self.args

    def _launches_at(self, names: Mapping[str, Any], passed: tuple[str, ...]) -> tuple[Launch, ...]:
        return ()


@dataclass(frozen=True)
class LaunchSpec:
    entry: str
    grid: tuple[str, ...]
    block: tuple[str, ...]
    shared_bytes: str = "0"
    args: tuple[str, ...] = ()

    def at(self, names: Mapping[str, Any], passed: tuple[str, ...]) -> Launch:
        if max(len(self.grid), len(self.block)) > 3:
            raise ConfigError(
                "grid and block have at most three entries; quote an expression that has a comma"
            )
        grid, block = (
            tuple(whole_number(text, names, 1) for text in axes) for axes in (self.grid, self.block)
        )
        shared_bytes = whole_number(self.shared_bytes, names)
        return Launch(fill(self.entry, names), grid, block, shared_bytes, self.args or passed)


@dataclass(frozen=True)
class LaunchedVariant(EntryVariant):
    """One or more kernels that a device runs as grids of blocks."""

    product = "kernels"

    grid: tuple[str, ...] = ()
    block: tuple[str, ...] = ()
    shared_bytes: str = "0"
    launches: tuple[LaunchSpec, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        is_shaped = bool(self.grid) == bool(self.block) and self._all_launches
        require(is_shaped, "", f"{self.title} needs both grid and block")

    @property
    def entries(self) -> tuple[str, ...]:
        return tuple(launch.entry for launch in self._all_launches) or super().entries

    def expressions(self) -> Iterable[str | None]:
        yield from super().expressions()
        for launch in self._all_launches:
            yield from (*launch.grid, *launch.block, launch.shared_bytes)

    @property
    def _all_launches(self) -> tuple[LaunchSpec, ...]:
        if self.grid and self.entry:
            return (LaunchSpec(self.entry, self.grid, self.block, self.shared_bytes), *self.launches)
        return self.launches

    def _named_args(self) -> Iterable[str]:
        return (*self.args, *(name for launch in self.launches for name in launch.args))

    def _launches_at(self, names: Mapping[str, Any], passed: tuple[str, ...]) -> tuple[Launch, ...]:
        return tuple(launch.at(names, passed) for launch in self._all_launches)
