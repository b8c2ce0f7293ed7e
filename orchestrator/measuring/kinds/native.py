"""A compiled entry that takes host pointers. Each round is a fresh process of the native harness."""

from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import Future
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from orchestrator.errors import PointError
from orchestrator.measuring.array_runner import ArrayRunner
from orchestrator.measuring.arrays import MemoryFile
from orchestrator.measuring.harness.building import signature_header
from orchestrator.measuring.problems import ArraySet
from orchestrator.measuring.runner import Round
from orchestrator.model.arguments import Argument
from orchestrator.model.calls import Call
from orchestrator.model.points import Point
from orchestrator.processes.supervisor import Command

if TYPE_CHECKING:
    from orchestrator.measuring.bench import Bench

Report = Mapping[str, list[int]]

_COUNTERS = ("cycles", "instructions", "cache_misses")
# The harness's report, and the symbols by which a library shows that it offloads.
_OFFLOAD_MODELS = {
    "openacc_device": (b"GOACC_parallel", b"__pgi_uacc"),
    "openmp_device": (b"GOMP_target", b"__tgt_target"),
}


class Kind(ArrayRunner):
    @classmethod
    def start_tools(cls, bench: "Bench", point: Point, call: Call) -> list[Future[Any]]:
        return [
            bench.harnesses.start("round.c", bench.builder.toolchain(point.toolchain), signature_header(call))
        ]

    def run_checked(self, samples: int, expected: ArraySet | None) -> tuple[Round, float, float]:
        offload = _offload_model(self.job.build.image_path)
        report = self.execute(samples, f"check {'offload' if offload else ''}")
        error = self.check_host_outputs(expected)
        if offload:
            self._record_offload(any(report[offload]))
        return _as_round(report), error, report["checked_ns"][0] * 1e-9

    def run_samples(self, samples: int) -> Round:
        return _as_round(self.execute(samples))

    def observe(self) -> None:
        settings = self.job.settings
        if settings.evidence and settings.max_rounds > 1 and self.job.bench.has_counters:
            report = self.execute(0, "count")
            counts = {name: report[name][0] for name in _COUNTERS if report[name]}
            self.job.bench.has_counters = bool(counts)
            self.facts |= counts
        if settings.parallel:
            from orchestrator.measuring.parallel import observe_threads

            observe_threads(self)

    def execute(self, samples: int, options: str = "", env: Mapping[str, str] | None = None) -> Report:
        """One process of the harness; round.c explains the options."""
        job, result = self.job, MemoryFile()
        outputs = self.host_outputs if "check" in options else {}
        argv = [self._harness, result.path, job.build.image_path, job.call.entry, samples, self.calls]
        argv += [
            job.settings.sample_time,
            f"{options} {job.settings.cache}",
            ",".join(map(str, job.place.cores)),
        ]
        for argument in job.call.arguments:
            argv += [*self._words(argument), outputs[argument.name].path if argument.name in outputs else ""]
        # The harness pins itself. On a shared node it must not even start on another's core.
        spawn_on = job.place.cores if job.settings.share_node else ()
        command = Command(list(map(str, argv)), {**job.environment, **(env or {})}, cores=spawn_on)
        finished = job.bench.supervisor.run(command, job.settings.timeout)
        report = defaultdict(list)
        for line in result.text().splitlines():
            name, _, value = line.partition(" ")
            if name == "failed":
                raise PointError(*value.split(" ", 1))
            report[name].append(int(value or 0))
        if not report["done"]:
            cause = "called exit: it " if finished.returncode >= 0 else ""
            raise PointError("crashed", f"the kernel {cause}{finished.ending}")
        return report

    @cached_property
    def _harness(self) -> Any:
        return self.start_tools(self.job.bench, self.job.point, self.job.call)[0].result()

    def _words(self, argument: Argument) -> list[object]:
        if not argument.shape:
            packed = argument.packed_value()
            return [argument.name, "s", len(packed), packed.hex()]
        role = "r" if argument.intent == "in" else "w" if argument.has_contents else "p"
        source = self.problem.inputs[argument.name].path if argument.has_contents else ""
        return [argument.name, f"{role}{argument.poison}", argument.nbytes, source]

    def _record_offload(self, on_device: bool) -> None:
        self.facts["ran_on"] = "device" if on_device else "host"
        if self.job.place.gpu and not on_device:
            raise PointError(
                "skipped", "its offloaded regions ran on the host: this build cannot use the GPU"
            )
        if not on_device:
            self.notes.append("its offloaded regions ran on the host")


@lru_cache(maxsize=1024)
def _offload_model(library: Path) -> str | None:
    image = library.read_bytes()
    return next((model for model, marks in _OFFLOAD_MODELS.items() if any(m in image for m in marks)), None)


def _as_round(report: Report) -> Round:
    calls, times = report["calls"][0], [femtoseconds * 1e-15 for femtoseconds in report["time"]]
    return Round({"": times}, calls, context_switches=report["switches"][0] / max(1, calls * len(times)))
