"""A Python callable on NumPy arrays. Each round is a fresh interpreter."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from orchestrator.measuring.array_runner import ArrayRunner
from orchestrator.measuring.host_callable import CallableJob
from orchestrator.measuring.problems import ArraySet
from orchestrator.measuring.runner import Round
from orchestrator.processes.service import Service

_ASSUMED_CACHE_BYTES = 64 << 20


class Kind(ArrayRunner):
    def run_checked(self, samples: int, expected: ArraySet | None) -> tuple[Round, float, float]:
        with self._loaded() as ask:
            calls = ask("calibrate")
            times = ask("take_samples", samples, calls)
            seconds = ask("make_checked_call", dict(self.host_outputs))
        return Round({"": times}, calls), self.check_host_outputs(expected), seconds

    def run_samples(self, samples: int) -> Round:
        with self._loaded() as ask:
            # The interpreter needs a few calls to specialise a short function.
            warm_up = 2 if self.calls > 1 else 0
            return Round({"": ask("take_samples", warm_up + samples, self.calls)[warm_up:]}, self.calls)

    @contextmanager
    def _loaded(self) -> Iterator[Any]:
        job, call = self.job, self.job.call
        last_level = max(job.bench.node.caches.values(), default=_ASSUMED_CACHE_BYTES)
        eviction_bytes = 2 * last_level if job.settings.cache == "cold" else 0
        inputs, sample_time = dict(self.problem.inputs), job.settings.sample_time
        target = "orchestrator.measuring.host_callable:HostCallable"
        # OpenMP, once loaded, would bind the main thread, and other thread pools would inherit its one core.
        env = {"OMP_PROC_BIND": "false", **dict(job.point.env)}
        child = Service(job.bench.supervisor, target, job.environment | env, job.place.cores)
        ask = partial(child.call, timeout=job.settings.timeout)
        try:
            source = job.build.image_path
            ask(
                "load",
                CallableJob(
                    source, call.entry, call.arguments, call.passed, inputs, sample_time, eviction_bytes
                ),
            )
            yield ask
        finally:
            child.stop()
