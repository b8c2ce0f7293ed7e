"""Whatever works on device arrays: CUDA kernels, CuPy callables, and host entries with `memory: device`."""

import importlib.util
from concurrent.futures import Future
from functools import cached_property
from typing import TYPE_CHECKING, Any

from orchestrator.errors import PointError
from orchestrator.measuring.array_runner import ArrayRunner
from orchestrator.measuring.gpu.requests import Expected, GpuJob
from orchestrator.measuring.harness.building import signature_header
from orchestrator.measuring.problems import ArraySet
from orchestrator.measuring.runner import Round
from orchestrator.model.calls import Call
from orchestrator.model.points import Point
from orchestrator.processes.service import Service

if TYPE_CHECKING:
    from orchestrator.measuring.bench import Bench

# Events are far coarser than the CPU's clock, so a sample has to be longer.
_LEAST_SAMPLE_SECONDS = 5e-4


class Kind(ArrayRunner):
    @classmethod
    def start_tools(cls, bench: "Bench", point: Point, call: Call) -> list[Future[Any]]:
        if bench.workload.variant(point).kind != "device_entry":
            return [bench.warm_up_gpu(point)]
        toolchain = bench.builder.toolchain(point.toolchain)
        return [
            bench.harnesses.start("device_calls.c", toolchain, signature_header(call), ["-shared", "-fPIC"])
        ]

    def run_checked(self, samples: int, expected: ArraySet | None) -> tuple[Round, float, float]:
        if not importlib.util.find_spec("cupy"):
            raise PointError(
                "skipped", "CuPy is missing: install this package with its cuda12 or cuda13 extra"
            )
        wanted = None if expected is None else Expected(expected.token, dict(expected))
        kept = dict(self.kept_outputs or {})
        live = self.job.lane.problems.tokens()
        error, calls, seconds, notes = self._ask("check", wanted, kept, live)
        self.calls = calls
        self.notes += notes
        return self.run_samples(samples), error, seconds

    def run_samples(self, samples: int) -> Round:
        times, throttled, clock = self._ask("take_samples", samples, self.calls)
        return Round({"": times}, self.calls, throttled, clock)

    def observe(self) -> None:
        if self.job.settings.energy:
            self.facts["energy"] = self._ask("energy_per_call")

    def close(self) -> None:
        if self.job.variant.kind == "device_entry" and "_child" in vars(self):
            self._child.stop()

    def _ask(self, method: str, *arguments: Any) -> Any:
        return self._child.call(method, self._request, *arguments, timeout=self.job.settings.timeout)

    @cached_property
    def _child(self) -> Service:
        # Host code can change the whole process, so it shares its child with nothing.
        if self.job.variant.kind == "device_entry":
            return self.job.bench.new_gpu_child(self.job.environment)
        return self.job.lane.gpu_child(self.job.environment)

    @cached_property
    def _request(self) -> GpuJob:
        job = self.job
        assert job.place.gpu
        return GpuJob(
            kind=job.variant.kind,
            image=job.build.image_path,
            symbols=job.build.details.get("symbols", {}),
            target=job.build.details.get("target", ""),
            loop=self.start_tools(job.bench, job.point, job.call)[0].result()
            if job.variant.kind == "device_entry"
            else None,
            call=job.call,
            problem=self.problem.inputs.token,
            inputs=dict(self.problem.inputs),
            gpu=job.place.gpu,
            sample_time=max(job.settings.sample_time, _LEAST_SAMPLE_SECONDS),
            cold=job.settings.cache == "cold",
        )
