"""Checks and times points on one device. It is kept until an error spoils the device for its process."""

import importlib
import pickle
import pkgutil
import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from orchestrator.devices import platforms
from orchestrator.devices.session import DeviceMemory, DeviceSession, DeviceState
from orchestrator.errors import PointError
from orchestrator.kinds.shared.device_arrays import DeviceProblem
from orchestrator.kinds.shared.device_caller import DeviceCaller, StalledError
from orchestrator.kinds.shared.device_code import DeviceCode
from orchestrator.kinds.shared.device_energy import joules_per_call
from orchestrator.kinds.shared.device_requests import DeviceCheck, DevicePoint, DeviceResult
from orchestrator.kinds.shared.fresh_calls import Inputs, Probe
from orchestrator.kinds.shared.returned import matched, numeric_parts
from orchestrator.model.arguments import Argument
from orchestrator.model.nodes import Device
from orchestrator.processes import background
from orchestrator.processes.faults import failure_of, users_code

T = TypeVar("T")

_LARGE_CACHE = 128 << 20  # for a device that does not tell the size of its own
_MOST_LOADED = 64
_WAITS = "it waits for the GPU, so its time includes the host's share"


class DeviceChild:
    def __init__(self, device: Device) -> None:
        self._session: DeviceSession = pkgutil.resolve_name(platforms()[device.platform].session)(device)
        self._problems: dict[str, DeviceProblem] = {}  # by the token of their inputs
        self._loaded: dict[tuple[str, object], Any] = {}  # by the points' identities, oldest first
        self._waiting: set[object] = set()  # points whose calls cannot all be queued first
        self._adapted: set[object] = set()
        self._eviction: DeviceMemory | None = None
        self._was_shared = False  # whether other points had used the arrays of the latest check

    def import_library(self, name: str) -> None:
        if name:
            with users_code():
                importlib.import_module(name)

    def wait_for_forks(self) -> None:
        background.wait()

    def check(self, point: DevicePoint, check: DeviceCheck) -> DeviceResult:
        self._keep_only(check.live)
        self._was_shared = point.inputs.token in self._problems

        def checked(caller: DeviceCaller) -> DeviceResult:
            probe = caller.probe(is_thorough=False)
            with users_code():
                notes = caller.code.adapt(caller.waits) + [_WAITS] * caller.waits
            self._adapted.add(point.identity)
            calls, seconds = caller.calibrate()
            poisoned = caller.stage_checked_call(probe.fresh)
            with users_code():
                returned, writes_heads = caller.launch_checked(poisoned)
            for array in caller.arrays:
                array.verify()
            if writes_heads:
                caller.require_no_idle_call()
            problem = self._problems[point.inputs.token]
            if point.call.outputs:
                error = problem.judge(point.call.outputs, check)
            else:
                with users_code():
                    error = problem.error_if_right(_results_in_memory(caller.code, returned, check), check)
                    returned = numeric_parts(returned) if error is None else {}
            caller.require_no_late_write()
            return DeviceResult(
                error, calls, seconds, probe, writes_heads, returned, caller.code.ran_on, notes
            )

        return self._with_caller(point, checked, anew=True)

    def discard_arrays(self, point: DevicePoint) -> bool:
        """True if a stray write by an earlier point may have been in them."""
        self._problems.clear()
        return self._was_shared

    def probe(self, point: DevicePoint) -> Probe:
        return self._with_caller(point, DeviceCaller.probe, anew=True)

    def take_fresh(self, point: DevicePoint, writes_heads: bool) -> tuple[list[float], DeviceState]:
        def fresh(caller: DeviceCaller) -> list[float]:
            seconds = caller.fresh_call()[1]
            if writes_heads:
                caller.require_no_idle_call()
            return [seconds]

        return self._with_caller(point, fresh, anew=True), self._session.sensors.state()

    def take_samples(
        self, point: DevicePoint, writes_heads: bool, samples: int, calls: int
    ) -> tuple[list[float], DeviceState]:
        def steady(caller: DeviceCaller) -> list[float]:
            caller.sample(1)  # Brings its arrays back into the cache after another point's turn.
            if point.identity not in self._adapted:  # The child that checked it has died of another point.
                with users_code():
                    caller.code.adapt(caller.waits)
                self._adapted.add(point.identity)
            with caller.requiring_writes(writes_heads):
                return [caller.sample(calls) for _ in range(samples)]

        return self._with_caller(point, steady), self._session.sensors.state()

    def ask_code(self, point: DevicePoint, method: str) -> Any:
        """Calls a method that only this kind's code has. It can put the main inputs back in place."""

        def asked(caller: DeviceCaller) -> Any:
            with users_code():
                return getattr(caller.code, method)(partial(caller.stage, Inputs.MAIN, True), caller.waits)

        return self._with_caller(point, asked)

    def ask_code_anew(self, point: DevicePoint, method: str) -> Any:
        """For a child that times nothing, and so needs the arrays of one problem at a time."""
        self._keep_only([point.inputs.token])
        self._loaded.clear()
        return self.ask_code(point, method)

    def energy_per_call(self, point: DevicePoint) -> float | None:
        """None for a call so short that the host cannot keep the device busy with it."""
        return self._with_caller(point, self._energy)

    def watch_call(self, point: DevicePoint, watcher: str) -> Any:
        """What `module:function` returns when it is given the means to prepare and to queue a warm call."""

        def watched(caller: DeviceCaller) -> Any:
            def prepare() -> None:
                caller.stage(Inputs.MAIN, keep_outputs=False)
                if point.cold:
                    self._evict()
                self._session.synchronize()

            caller.sample(1)
            return pkgutil.resolve_name(watcher)(prepare, users_code()(caller.code.launch))

        return self._with_caller(point, watched)

    def _keep_only(self, live: Collection[str]) -> None:
        if self._problems.keys() - live:
            self._problems = {token: p for token, p in self._problems.items() if token in live}
            self._loaded = {key: code for key, code in self._loaded.items() if key[0] in live}
            self._session.release_unused()

    def _energy(self, caller: DeviceCaller) -> float | None:
        if caller.is_one_by_one or caller.code.has_own_clock:
            return None
        seconds = caller.calibrate()[1]
        with caller.code.timing():
            run = partial(self._session.time_live, caller.code.launch)
            return joules_per_call(run, seconds, self._session.sensors.watts)

    def _with_caller(self, point: DevicePoint, work: Callable[[DeviceCaller], T], anew: bool = False) -> T:
        """After a failure no array is trusted. Only a sticky error ends the child."""
        stalls = 0
        while True:
            try:
                return work(self._caller(point, anew))
            except StalledError:
                if (stalls := stalls + 1) == 2:  # Once can be a stalled host.
                    self._waiting.add(point.identity)
            except Exception as error:
                self._session.synchronize()
                if not isinstance(error, PointError) or error.status == "wrong":
                    self._problems.clear()
                if isinstance(error, PointError):
                    raise
                is_bad_launch = point.call.launches and "INVALID_VALUE" in str(error)
                hint = ". Check grid, block and shared_bytes" if is_bad_launch else ""
                raise failure_of(error, hint) from None

    def _caller(self, point: DevicePoint, anew: bool) -> DeviceCaller:
        if point.inputs.token not in self._problems:
            self._problems[point.inputs.token] = DeviceProblem(
                self._session, point.inputs, point.other_inputs
            )
        arrays = self._problems[point.inputs.token].arrays(point.call.arguments)
        code_class: type[DeviceCode] = pkgutil.resolve_name(point.code)
        is_new = anew or point.identity not in self._loaded
        if is_new:
            self._loaded.pop(point.identity, None)
            self._loaded = dict(list(self._loaded.items())[-_MOST_LOADED:])
            self._loaded[point.identity] = code_class.load(point, self._session)
        memory = {array.argument.name: array.memory for array in arrays}
        code = code_class(point, self._session, memory, self._loaded[point.identity])
        return DeviceCaller(code, arrays, self._evict, point.identity in self._waiting, is_warm=not is_new)

    def _evict(self) -> None:
        size = 2 * (self._session.device.l2_bytes or _LARGE_CACHE)
        self._eviction = self._eviction or self._session.allocate(size)
        self._eviction.fill(0)


def watch_once() -> None:
    """A whole process, for a tool that must start it. Its standard input holds the request."""
    point, watcher = pickle.load(sys.stdin.buffer)
    DeviceChild(point.device).watch_call(point, watcher)


def _results_in_memory(
    code: DeviceCode, returned: Mapping[str, Any], check: DeviceCheck
) -> list[tuple[Argument, DeviceMemory]]:
    """All that are expected, or none."""
    expected = check.expected.by_name if check.expected else {}
    parts, found = matched(returned, list(expected)), []
    for name, stored in expected.items():
        own = code.in_memory(parts[name]) if name in parts else None
        if not own or own[0].shape != stored.layout.shape:
            return []
        found.append((replace(own[0], name=name), own[1]))
    return found
