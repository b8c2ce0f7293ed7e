"""An existing program. Each sample is one execution, in a fresh copy of its built folder."""

import math
import os
import tempfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from orchestrator.errors import INTERNAL_ERROR, PointError, WrongOutputError
from orchestrator.kinds.program import ProgramVariant
from orchestrator.kinds.program.outputs import compile_regex
from orchestrator.kinds.program.printed import read_numbers, read_time, unexpected
from orchestrator.kinds.shared.runner import PlacedPoint, Round, Runner, SelfCheckingRunner
from orchestrator.kinds.shared.tools import WorkerTools
from orchestrator.model.expressions import fill
from orchestrator.processes.supervisor import Command, Finished
from orchestrator.toolchains.programs.products import MADE, lay_out

_DEFAULT_TOLERANCE = 1e-6
# Left to themselves, launchers bind ranks to the node's first cores, or spread them over a batch job's nodes.
_RANKS_STAY_ON_OUR_CORES = {
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_ras": "^slurm,tm,lsf,pbs,gridengine",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "PRTE_MCA_ras": "^slurm,tm,lsf,pbs,gridengine",
    "HYDRA_RMK": "user",
    "HYDRA_LAUNCHER": "fork",
}


class ProgramRunner(SelfCheckingRunner):
    def __init__(self, tools: WorkerTools, placed: PlacedPoint) -> None:
        super().__init__(tools, placed)
        self.variant = cast(ProgramVariant, tools.workload.variant(self.point))
        self.numbers: Mapping[str, list[float]] = {}  # what `output` must find

    @property
    def invocation(self) -> object:
        return self.variant, self._names

    def check(self, baseline: Runner | None, samples: int) -> Round:
        if self.point.target and (others := self.build.details.other_targets):
            problem = f"the build compiles for {', '.join(others)}, not for {self.point.target}"
            raise PointError("build_failed", f'{problem}. Pass "{{target}}" to it')
        if isinstance(baseline, ProgramRunner) and self._solves_same(baseline):
            self.numbers = baseline.numbers
        self.checked_against = (
            "baseline" if self.numbers else "expect" if self.variant.expect else "unchecked"
        )
        taken = [self._first_sample()]
        while len(taken) < samples and self.round_cost * (len(taken) + 1) < self.settings.timeout:
            taken.append(self._sample())
        return Round({region: [times[region] for times in taken] for region in taken[0]})

    def run_round(self) -> Round:
        return Round({region: [seconds] for region, seconds in self._sample().items()})

    def _solves_same(self, other: "ProgramRunner") -> bool:
        same_problem = (self.point.kernel, self.point.size) == (other.point.kernel, other.point.size)
        return same_problem and self.variant.output.keys() == other.variant.output.keys()

    def _first_sample(self) -> dict[str, float]:
        """If it fails, the program may be missing a file."""
        try:
            return self._sample()
        except PointError as error:
            if left_out := self.build.details.left_out:
                error.message += (
                    f"\nLeft out of its copy, as products of an earlier build: {', '.join(left_out[:10])}. "
                    "An input stays if it is not executable, and not named like an object or a library"
                )
            raise

    def _sample(self) -> dict[str, float]:
        """Every execution is checked: a program's answer can change from one to the next."""
        finished = self._execute()
        self.round_cost = finished.seconds
        if finished.returncode:
            raise PointError("crashed", f"the program {finished.ending}")
        output = finished.output.replace("\r\n", "\n")
        for regex in self.variant.expect:
            if not self.tools.matcher.spans(compile_regex(regex, self._names), output, 1):
                raise unexpected(f"the expected '{regex}' is not in its output", output)
        self._compare_numbers(output)
        timings = self.variant.timings
        printed = {
            region: read_time(spec, self._names, output, self.tools.matcher)
            for region, spec in timings.items()
        }
        for time in printed.values():
            self.resolution = max(self.resolution, time.step / time.seconds)
            if time.seconds - time.step > finished.seconds * 1.05:
                self.note(
                    "it printed a time longer than the process ran: check `unit`, and that it is not CPU time"
                )
        if self.resolution > self.settings.threshold:
            self.note("it prints too few digits of its time to show small differences")
        return {region: time.seconds for region, time in printed.items()} or {"": finished.seconds}

    def _compare_numbers(self, output: str) -> None:
        """With the baseline's or, for the baseline, with those of its first execution."""
        specs = self.variant.output
        found = {
            name: list(map(float, read_numbers(s.regex, self._names, output, self.tools.matcher)))
            for name, s in specs.items()
        }
        self.numbers = self.numbers or found
        is_compared = self.checked_against == "baseline"
        source = "the baseline" if is_compared else "an earlier execution"
        for name, values in found.items():
            if len(values) != len(self.numbers[name]):
                counts = f"{len(values)} numbers, and {len(self.numbers[name])} in {source}"
                raise unexpected(f"'{name}' has {counts}", output)
            choices = (specs[name].tolerance, self.call.tolerance, _DEFAULT_TOLERANCE)
            tolerance = next(choice for choice in choices if choice is not None)
            for value, expected in zip(values, self.numbers[name], strict=True):
                error = _relative_error(value, expected)
                if math.isnan(value):
                    raise WrongOutputError(f"'{name}' is NaN", error)
                if not error <= tolerance:
                    problem = f"'{name}' is {value!r}, and {expected!r} in {source}"
                    raise WrongOutputError(
                        f"{problem}: an error of {error:.3g}, above the tolerance of {tolerance:g}", error
                    )
                if is_compared:
                    self.error = error if math.isnan(self.error) else max(error, self.error)

    def _execute(self) -> Finished:
        supervisor = self.tools.supervisor
        sources = self.tools.workload.kernels[self.point.kernel].sources
        argv = [fill(word, self._names) for word in self.variant.run]
        stdin = (
            ""
            if self.variant.stdin is None
            else fill(self.variant.stdin, self._names).removesuffix("\n") + "\n"
        )
        try:
            with tempfile.TemporaryDirectory(dir=supervisor.scratch, ignore_cleanup_errors=True) as top:
                folder = lay_out(sources, self.build.details.dropped, Path(self.build.folder), Path(top))
                env = self._environment(folder)
                argv[0] = self._located(argv[0], folder)
                command = Command(argv, env, folder, self.place.cores, stdin.encode())
                finished = supervisor.run(command, self.settings.timeout)
        except OSError as error:
            supervisor.raise_if_closed()
            self._require_whole_build(has_failed=True)
            raise PointError("crashed", f"cannot run {argv[0]}: {error.strerror or error}") from None
        self._require_whole_build(has_failed=finished.returncode != 0)
        return finished

    def _require_whole_build(self, has_failed: bool) -> None:
        """Outside `MADE` lies the tree that it was built in, to which a program that works may write."""
        for name in self.tools.builder.cache.changed_files(self.build):
            if has_failed or Path(name).is_relative_to(MADE):
                problem = f"{name} was changed or deleted in the build cache while it was in use"
                raise PointError(INTERNAL_ERROR, f"{problem}. The same command builds and measures it again")

    def _located(self, program: str, folder: Path) -> str:
        """A program of the kernel's folder wins over a namesake on PATH, such as an installed copy."""
        if "/" in program:
            return program
        if (folder / program).is_file():
            return f"./{program}"
        if not self.tools.builder.toolchain(self.point.toolchain).which(program):
            raise PointError("skipped", f"{program} was not found, on PATH or in the built folder")
        return program

    def _environment(self, folder: Path) -> dict[str, str]:
        env = {**_RANKS_STAY_ON_OUR_CORES, **self.environment, "PWD": str(folder)}
        own = [os.path.normpath(folder / name) for name in self.build.details.own_library_path]
        if own:
            env["LD_LIBRARY_PATH"] = ":".join(filter(None, [*own, env.get("LD_LIBRARY_PATH")]))
        return env

    @cached_property
    def _names(self) -> dict[str, Any]:
        return self.tools.workload.names(self.point) | {
            "target": self.point.target or self.place.device.target
        }


def _relative_error(value: float, expected: float) -> float:
    if value == expected:
        return 0.0
    return abs(value - expected) / abs(expected) if expected else math.inf
