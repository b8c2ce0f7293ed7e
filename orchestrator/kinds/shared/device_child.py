"""Checks and times points on one device. It is kept until an error spoils the device for its process."""

import pkgutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from orchestrator.devices import platforms
from orchestrator.devices.session import DeviceMemory, DeviceSession, DeviceState
from orchestrator.errors import PointError
from orchestrator.kinds.shared.device_arrays import DeviceArray, DeviceProblem
from orchestrator.kinds.shared.device_code import DeviceCode
from orchestrator.kinds.shared.device_requests import DeviceCheck, DevicePoint, DeviceResult
from orchestrator.model.nodes import Device
from orchestrator.processes.faults import failure_of, users_code

_LEAST_BUSY_SHARE = 0.9
_LARGE_CACHE = 256 << 20  # for a device that does not tell the size of its own
_WAITS = "it waits for the GPU, so its time includes the host's share"


class DeviceChild:
    def __init__(self, device: Device) -> None:
        self._session: DeviceSession = pkgutil.resolve_name(platforms()[device.platform].session)(device)
        self._problems: dict[str, DeviceProblem] = {}  # by the token of their inputs
        self._waiting: set[object] = set()  # points whose calls cannot all be queued first
        self._eviction: DeviceMemory | None = None
        self._was_shared = False  # whether other points had used the arrays of the latest check

    def check(self, point: DevicePoint, check: DeviceCheck) -> DeviceResult:
        with self._contained():
            if self._problems.keys() - check.live:
                self._problems = {token: p for token, p in self._problems.items() if token in check.live}
                self._session.release_unused()
            self._was_shared = point.inputs.token in self._problems
            code, arrays = self._code(point), self._arrays(point)
            for _ in range(2):  # The checked call is like the timed ones: not the first.
                for array in arrays:
                    array.reset()
                with users_code():
                    code.launch()
                self._session.synchronize()
            for array in arrays:
                array.verify()
            error = self._problems[point.inputs.token].judge(point.call.outputs, check)
            calls, seconds = self._calibrate(code)
        notes = (_WAITS,) if _identity(point) in self._waiting else ()
        return DeviceResult(error, calls, seconds, code.ran_on, notes)

    def discard_arrays(self, point: DevicePoint) -> bool:
        """True if a stray write by an earlier point may have been in them."""
        self._problems.clear()
        return self._was_shared

    def take_samples(self, point: DevicePoint, samples: int, calls: int) -> tuple[list[float], DeviceState]:
        with self._contained():
            sample = self._sampler(self._code(point))
            if samples:
                sample(1)  # Brings its arrays back into the cache after another point's turn.
            return [sample(calls) for _ in range(samples)], self._session.sensors.state()

    def energy_per_call(self, point: DevicePoint) -> float | None:
        """None for a call so short that the host cannot keep the device busy with it."""
        with self._contained(), ThreadPoolExecutor(1) as meter:
            code = self._code(point)
            if point.cold or self._restored(point) or code.has_own_clock:
                return None
            seconds = self._calibrate(code)[1]
            together = max(1, int(0.02 / seconds))
            watts, calls, start = meter.submit(self._session.sensors.watts), 0, time.perf_counter()
            while not watts.done():
                self._session.time_live(code.launch, together)
                calls += together
                if seconds * calls < 0.5 * _LEAST_BUSY_SHARE * (time.perf_counter() - start):
                    return None
            elapsed, power = time.perf_counter() - start, watts.result()
        return power * elapsed / calls if power and seconds * calls > _LEAST_BUSY_SHARE * elapsed else None

    def _calibrate(self, code: DeviceCode) -> tuple[int, float]:
        """The calls per sample, and the seconds of one."""
        point, sample = code.point, self._sampler(code)
        seconds = sample(1)
        if point.cold or self._restored(point) or seconds >= point.sample_time:
            return 1, seconds
        limit = max(1, code.max_queued // max(1, len(point.call.launches)))
        # A single short call reads mostly as the events' own time.
        seconds = sample(min(limit, 4))
        return min(limit, int(point.sample_time / seconds) + 1), seconds

    def _sampler(self, code: DeviceCode) -> Callable[[int], float]:
        point, restored = code.point, self._restored(code.point)

        def sample(calls: int) -> float:
            failures = 0
            while True:
                for array in restored:
                    array.reset()
                if point.cold:
                    self._evict(point.device)
                if (seconds := self._time(code, calls)) is not None:
                    return max(seconds, 1e-9) / calls
                if (failures := failures + 1) == 2:  # Once can be a stalled host.
                    self._waiting.add(_identity(point))

        return sample

    def _time(self, code: DeviceCode, calls: int) -> float | None:
        if code.has_own_clock:
            return code.time_on_host(calls)
        if _identity(code.point) in self._waiting:
            return self._session.time_live(code.launch, calls)
        return self._session.time_queued(code.launch, calls)

    def _evict(self, device: Device) -> None:
        self._eviction = self._eviction or self._session.allocate(2 * (device.l2_bytes or _LARGE_CACHE))
        self._eviction.fill(0)

    def _code(self, point: DevicePoint) -> DeviceCode:
        arrays = {array.argument.name: array.memory for array in self._arrays(point)}
        code: DeviceCode = pkgutil.resolve_name(point.code)(point, self._session, arrays)
        return code

    def _arrays(self, point: DevicePoint) -> list[DeviceArray]:
        if point.inputs.token not in self._problems:
            self._problems[point.inputs.token] = DeviceProblem(self._session, point.inputs)
        return self._problems[point.inputs.token].arrays(point.call.arguments)

    def _restored(self, point: DevicePoint) -> list[DeviceArray]:
        return [array for array in self._arrays(point) if array.original is not None]

    @contextmanager
    def _contained(self) -> Iterator[None]:
        """After a failure no array is trusted. Only a sticky error ends the child."""
        try:
            yield
        except Exception as error:
            self._session.synchronize()
            if isinstance(error, PointError):
                if error.status == "wrong":
                    self._problems.clear()
                raise
            self._problems.clear()
            hint = ". Check grid, block and shared_bytes" if "INVALID_VALUE" in str(error) else ""
            raise failure_of(error, hint) from None


def _identity(point: DevicePoint) -> object:
    return point.image, point.call.entry, point.inputs.token
