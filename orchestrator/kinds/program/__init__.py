"""An existing program, built and started by its own commands. docs/programs.md explains each key."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

from orchestrator.errors import ConfigError
from orchestrator.kinds.program.commands import BUILD_NAMES, read_command
from orchestrator.kinds.program.outputs import TimeSpec, check_expectation, placeholders_in, read_outputs
from orchestrator.model.calls import Call
from orchestrator.model.commands import Commands
from orchestrator.model.expressions import fill, placeholder_names
from orchestrator.model.kernel import Kernel
from orchestrator.model.nodes import DeviceKind
from orchestrator.model.sources import Sources
from orchestrator.model.validation import require
from orchestrator.model.variants import VariantSpec
from orchestrator.model.work import Work, amounts_at

_NEED_RUN = ("build", "clean", "stdin", "time", "regions", "expect", "output")


@dataclass(frozen=True)
class ProgramVariant(VariantSpec):
    """Commands and `output` can be written in several ways. Once made, they hold one form."""

    kind, title, product, precedence = "program", "an existing program, which has `run`,", "program", 100
    platforms = MappingProxyType({"cpu": "cpu", "gpu": "nvidia"})

    build: tuple[Any, ...] = ()
    clean: tuple[Any, ...] = ()
    run: tuple[Any, ...] = ()
    stdin: str | None = None
    time: TimeSpec | None = None
    regions: Mapping[str, TimeSpec] = field(default_factory=dict)
    expect: tuple[str, ...] = ()
    output: Any = None  # a mapping from name to OutputSpec

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in ("build", "clean", "run"):
            object.__setattr__(self, key, read_command(key, getattr(self, key)))
        object.__setattr__(self, "output", read_outputs(self.output))
        for key in _NEED_RUN:
            require(self.run or not getattr(self, key), "run", f"this key is required with `{key}`")
        require(self.build or not self.clean, "clean", "there is no `build` to clean for")
        require(not (self.time and self.regions), "", "give time or regions, not both")
        require(all(map(str.strip, self.regions)), "regions", "a region needs a name")
        for regex in self.expect:
            check_expectation(regex)

    @classmethod
    def claims(cls, keys: Mapping[str, Any], languages: set[str]) -> bool:
        return "run" in keys or any(map(keys.get, _NEED_RUN))

    def runner_class(self, device_kind: DeviceKind) -> type[Any]:
        from orchestrator.kinds.program.runner import ProgramRunner

        return ProgramRunner

    @property
    def commands(self) -> Commands:
        regexes = [*self.expect, *(spec.regex for spec in (*self.timings.values(), *self.output.values()))]
        in_regexes = (text for regex in regexes for text in placeholders_in(regex))
        return Commands(self.build, self.clean, self.run, (self.stdin or "", *in_regexes))

    @property
    def takes_flags(self) -> bool:
        return bool(self.build)

    @property
    def region_names(self) -> tuple[str, ...]:
        return tuple(self.regions) or ("",)

    @property
    def timings(self) -> Mapping[str, TimeSpec]:
        """By region. Empty if the time is that of the whole process."""
        return self.regions or ({"": self.time} if self.time else {})

    def expressions(self) -> Iterable[str | None]:
        return [text for work in (self, *self.timings.values()) for text in work.amounts()]

    def templates(self) -> Iterable[str]:
        return (*self.build_templates(), *self.run, *self.commands.inputs)

    def completed(self, sources: Sources) -> Self:
        is_for_a_gpu = self.build and self.device == ("gpu",) and not self.toolchain
        has_cuda = any(name.endswith(".cu") for name in sources.files)
        return replace(self, toolchain=("nvcc",)) if is_for_a_gpu and has_cuda else self

    def check(self, kernel: Kernel, key: str) -> None:
        super().check(kernel, key)
        folder = Path(kernel.manifest_path).parent
        for word in (*self.clean, *self.build, *(self.run[:1] if self.build else ())):
            problem = (
                f"'{word}' would use your folder, not the private copy. Give a path from the kernel's folder"
            )
            require(f"{folder}/" not in f"{word}/", key, problem)

    def call(self, kernel: Kernel, key: str, names: Mapping[str, Any]) -> Call:
        manifest = kernel.manifest
        regions: Mapping[str, Work] = self.timings or {"": Work()}
        with kernel.blaming(key):
            self._check_placeholders(names)
            work = {name: amounts_at((region, self, manifest), names) for name, region in regions.items()}
        return Call(work, manifest.tolerance if self.tolerance is None else self.tolerance)

    def _check_placeholders(self, names: Mapping[str, Any]) -> None:
        for text in (*self.build, *self.clean):
            fill(text, {**dict.fromkeys(BUILD_NAMES, ""), **names})
        for text in (*self.run, *self.commands.inputs):
            if misplaced := placeholder_names(text) & set(BUILD_NAMES):
                raise ConfigError(f"{{{misplaced.pop()}}} is for `build` and `clean` only")
            fill(text, names)
