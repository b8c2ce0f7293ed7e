"""Checks and times jobs on one GPU. It is kept until an error spoils its context."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import cupy
import numpy as np

from orchestrator.errors import PointError
from orchestrator.measuring.arrays import StoredArray
from orchestrator.measuring.checking import WrongOutputError
from orchestrator.measuring.gpu import inspection
from orchestrator.measuring.gpu.launchers import host_entry_timer, launcher
from orchestrator.measuring.gpu.memory import DeviceProblem
from orchestrator.measuring.gpu.requests import Expected, GpuJob
from orchestrator.measuring.gpu.sensors import Sensors
from orchestrator.measuring.gpu.stopwatch import Stopwatch
from orchestrator.processes.faults import failure_of, users_code

# A full launch queue would make the host wait for the blocked stream.
_MAX_QUEUED_LAUNCHES = 256
_MAX_QUEUED_CALLABLES = 16
_LEAST_BUSY_SHARE = 0.9
_WAITS = "it waits for the GPU, so its time includes the host's share"


class GpuChild:
    def __init__(self) -> None:
        self._stopwatch = Stopwatch()
        inspection.module()
        self._sensors: Sensors | None = None
        self._problems: dict[str, DeviceProblem] = {}
        self._waiting: set[tuple[object, ...]] = set()  # callables that cannot run behind the blocker
        self._eviction: Any = None

    def check(
        self, job: GpuJob, expected: Expected | None, keep: Mapping[str, StoredArray], live: Collection[str]
    ) -> tuple[float, int, float, list[str]]:
        """The output's error, the calls per sample, the seconds of one call, and caveats."""
        if stale := self._problems.keys() - set(live):
            self._problems = {
                token: problem for token, problem in self._problems.items() if token not in stale
            }
            cupy.get_default_memory_pool().free_all_blocks()
        was_used = job.problem in self._problems
        try:
            error = self._check(job, expected, keep)
        except WrongOutputError:
            if not was_used:
                raise
            error = self._check(job, expected, keep)  # A stray write by an earlier point may be the cause.
        with self._contained():
            calls, seconds = self._calibrate(job)
        return error, calls, seconds, [_WAITS] if _identity(job) in self._waiting else []

    def take_samples(self, job: GpuJob, samples: int, calls: int) -> tuple[list[float], bool, float | None]:
        with self._contained():
            sample = self._sampler(job)
            if samples:
                sample(1)  # Brings its arrays back into the cache after another point's turn.
            return [sample(calls) for _ in range(samples)], *self._sensors_of(job).state()

    def energy_per_call(self, job: GpuJob) -> float | None:
        """None for a call so short that the host cannot keep the GPU busy with it."""
        if job.cold or self._restored(job) or job.kind == "device_entry":
            return None
        with self._contained(), ThreadPoolExecutor(1) as meter:
            seconds = self._calibrate(job)[1]
            launch, together = launcher(job, self._values(job)), max(1, int(0.02 / seconds))
            watts, calls, start = meter.submit(self._sensors_of(job).watts), 0, time.perf_counter()
            while not watts.done():
                self._stopwatch.unblocked(launch, together)
                calls += together
                if seconds * calls < 0.5 * _LEAST_BUSY_SHARE * (time.perf_counter() - start):
                    return None
            elapsed, power = time.perf_counter() - start, watts.result()
        return power * elapsed / calls if power and seconds * calls > _LEAST_BUSY_SHARE * elapsed else None

    def _check(self, job: GpuJob, expected: Expected | None, keep: Mapping[str, StoredArray]) -> float:
        with self._contained():
            values, problem = self._values(job), self._problems[job.problem]
            buffers = problem.buffers(job.call.arguments)
            with users_code():
                call = host_entry_timer(job, values) if job.kind == "device_entry" else None
            for _ in range(2):  # The checked call is like the timed ones: not the first.
                for buffer in buffers:
                    buffer.reset()
                with users_code():
                    call(1) if call else launcher(job, values)()
                cupy.cuda.runtime.deviceSynchronize()
            for buffer in buffers:
                buffer.verify()
                if buffer.argument.name in keep:
                    keep[buffer.argument.name].bytes(writable=True)[: buffer.raw.size] = buffer.raw.get()
            return problem.check(job.call, expected)

    def _calibrate(self, job: GpuJob) -> tuple[int, float]:
        sample = self._sampler(job)
        seconds = sample(1)
        if job.cold or self._restored(job) or seconds >= job.sample_time:
            return 1, seconds
        limit = _MAX_QUEUED_CALLABLES if job.kind == "python" else _MAX_QUEUED_LAUNCHES
        limit = max(1, limit // max(1, len(job.call.launches)))
        # A single short call reads mostly as the events' own time.
        seconds = sample(min(limit, 4))
        return min(limit, int(job.sample_time / seconds) + 1), seconds

    def _sampler(self, job: GpuJob) -> Callable[[int], float]:
        values, restored = self._values(job), self._restored(job)
        timer = (
            host_entry_timer(job, values) if job.kind == "device_entry" else self._event_timer(job, values)
        )

        def sample(calls: int) -> float:
            while True:
                for buffer in restored:
                    buffer.reset()
                if job.cold:
                    self._evict(job)
                if (seconds := timer(calls)) is not None:
                    return max(seconds, 1e-9) / calls

        return sample

    def _event_timer(self, job: GpuJob, values: Mapping[str, Any]) -> Callable[[int], float | None]:
        launch, failures = launcher(job, values), 0

        def timer(calls: int) -> float | None:
            nonlocal failures
            if _identity(job) in self._waiting:
                return self._stopwatch.unblocked(launch, calls)
            seconds = self._stopwatch.blocked(launch, calls)
            failures = failures + 1 if seconds is None else 0
            if failures == 2:  # Once can be a stalled host.
                self._waiting.add(_identity(job))
            return seconds

        return timer

    def _evict(self, job: GpuJob) -> None:
        if self._eviction is None:
            self._eviction = cupy.empty(2 * job.gpu.l2_bytes, np.uint8)
        self._eviction.data.memset_async(0, self._eviction.size)

    def _values(self, job: GpuJob) -> dict[str, Any]:
        return self._problems.setdefault(job.problem, DeviceProblem(job.inputs)).values(job.call.arguments)

    def _restored(self, job: GpuJob) -> list[Any]:
        problem = self._problems.setdefault(job.problem, DeviceProblem(job.inputs))
        return [buffer for buffer in problem.buffers(job.call.arguments) if buffer.original is not None]

    def _sensors_of(self, job: GpuJob) -> Sensors:
        self._sensors = self._sensors or Sensors(job.gpu.uuid)
        return self._sensors

    @contextmanager
    def _contained(self) -> Iterator[None]:
        """After a failure no array is trusted. Only a sticky error ends the child."""
        try:
            yield
        except Exception as error:
            cupy.cuda.runtime.deviceSynchronize()
            if isinstance(error, PointError):
                if error.status == "wrong":
                    self._problems.clear()
                raise
            self._problems.clear()
            hint = ". Check grid, block and shared_bytes" if "INVALID_VALUE" in str(error) else ""
            raise failure_of(error, hint) from None


def _identity(job: GpuJob) -> tuple[object, ...]:
    return job.image, job.call.entry, job.problem
