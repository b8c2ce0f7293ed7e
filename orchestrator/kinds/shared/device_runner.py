"""The runner of whatever works on a device's own memory. A child that owns the device does the work."""

import importlib.util
import pickle
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from orchestrator.devices import platforms
from orchestrator.devices.base import Place
from orchestrator.errors import PointError
from orchestrator.kinds.shared.array_runner import ArrayRunner, CheckedCall, CheckRequest
from orchestrator.kinds.shared.device_requests import DeviceCheck, DevicePoint, DeviceResult
from orchestrator.kinds.shared.fresh_calls import Probe
from orchestrator.kinds.shared.runner import Round
from orchestrator.kinds.shared.tools import WorkerTools
from orchestrator.model.builds import Build
from orchestrator.model.calls import Call
from orchestrator.model.nodes import Device
from orchestrator.model.points import Point
from orchestrator.processes.service import Service, python_command
from orchestrator.processes.supervisor import Command, Finished

# Events are far coarser than the CPU's clock, so a sample has to be longer.
_LEAST_SAMPLE_SECONDS = 5e-4
_WATCH_ONCE = "orchestrator.kinds.shared.device_child:watch_once"


class DeviceRunner(ArrayRunner):
    code: ClassVar[str]  # `module:Class` of the kind's DeviceCode
    clock_slack = 1e-6

    @classmethod
    def start_tools(cls, tools: WorkerTools, point: Point, call: Call, device: Device) -> list[Future[Any]]:
        # The cores of a point on the CPU are not known yet.
        place = Place(device, tools.supervisor.cores)
        return [tools.warm_up(point, place, call.arrays)] if device.kind == "gpu" else []

    def run_checked(self, request: CheckRequest) -> CheckedCall:
        package = platforms()[self.place.device.platform].packages[0]
        if not (self.point.python or importlib.util.find_spec(package.module)):
            raise PointError("skipped", f"{package.name} is missing: {package.remedy}")
        expected = None if request.expected is None else request.expected.stored
        check = DeviceCheck(request.outputs.stored, expected, request.margins, frozenset(request.live))
        result: DeviceResult = self._ask("check", check)
        self.calls, self.ran_on, self.writes_heads = result.calls, result.ran_on, result.writes_heads
        for note in result.notes:
            self.note(note)
        first = self.run_samples(request.samples) if request.samples else Round({"": ()}, self.calls)
        return CheckedCall(first, result.seconds, result.probe, result.error, result.returned)

    def run_probe(self) -> Probe:
        probe: Probe = self._ask("probe")
        return probe

    def run_fresh(self) -> Round:
        return self._round("take_fresh", self.writes_heads)

    def run_samples(self, samples: int) -> Round:
        return self._round("take_samples", self.writes_heads, samples, self.calls)

    def take_device(self) -> None:
        self.tools.vacate(self.place, self._child)

    def distrust_arrays(self) -> bool:
        return bool(self._ask("discard_arrays"))

    def energy_per_call(self) -> float | None:
        joules: float | None = self._ask("energy_per_call")
        return joules

    def watch_call(self, watcher: str) -> Any:
        """`DeviceChild.watch_call`, in a child that ends with it."""
        child = self.tools.new_device_child(self.place, self.environment)
        self.tools.vacate(self.place, child)
        try:
            return child.call("watch_call", self._request, watcher, timeout=self.settings.timeout)
        finally:
            child.stop()

    def run_under(self, tool: Sequence[str], build: Build, watcher: str) -> Finished:
        """The same in a process that a tool starts, and with another build of its code."""
        request = replace(self._request, image=build.image_path, details=build.details)
        argv = [*tool, *python_command(_WATCH_ONCE, self.environment)]
        command = Command(argv, self.environment, None, self.place.cores, pickle.dumps((request, watcher)))
        self.tools.vacate(self.place)
        return self.tools.supervisor.run(command, self.settings.timeout)

    def _harness(self) -> Path | None:
        """A library of ours that the kind's code needs in the child."""
        return None

    def _round(self, method: str, *arguments: Any) -> Round:
        times, state = self._ask(method, *arguments)
        return Round({"": times}, self.calls, state.throttled, state.clock_mhz)

    def _ask(self, method: str, *arguments: Any) -> Any:
        self.take_device()  # A check can call the baseline between two calls of its own.
        return self._child.call(method, self._request, *arguments, timeout=self.settings.timeout)

    @cached_property
    def _child(self) -> Service:
        return self.tools.device_child(self.place, self.environment)

    @property
    def _request(self) -> DevicePoint:
        return DevicePoint(
            code=self.code,
            image=self.build.image_path,
            details=self.build.details,
            harness=self._harness(),
            call=self.call,
            inputs=self.inputs.stored,
            other_inputs=self.other_inputs.stored,
            device=self.place.device,
            sample_time=max(self.settings.sample_time, _LEAST_SAMPLE_SECONDS),
            cold=self.settings.cache == "cold",
        )
