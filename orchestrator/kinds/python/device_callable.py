"""A Python function on a GPU's arrays, in the child that owns the GPU."""

import importlib
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import cupy

from orchestrator.devices.nvidia.session import CudaMemory
from orchestrator.devices.nvidia.streams import can_fence, fenced, leaves_work_elsewhere
from orchestrator.devices.nvidia.watching import launched_by
from orchestrator.devices.session import DeviceMemory, DeviceSession, Launched
from orchestrator.kinds.python import device_pools, switches
from orchestrator.kinds.python.eager import EagerCall, await_arrays, require_no_straggler
from orchestrator.kinds.python.tuning import Configuration, compile_in_background
from orchestrator.kinds.shared.arrays import as_array, as_scalar
from orchestrator.kinds.shared.device_caller import StalledError
from orchestrator.kinds.shared.device_code import DeviceCode
from orchestrator.kinds.shared.device_requests import DevicePoint
from orchestrator.kinds.shared.frameworks import framework_of, given_as, is_on_gpu, readable
from orchestrator.kinds.shared.returned import named_parts, shaped_like, standing_in
from orchestrator.kinds.shared.user_code import load_function
from orchestrator.model.arguments import DTYPES, Argument
from orchestrator.processes.faults import users_code

_MOST_LAUNCHES, _LAUNCHING_SECONDS, _WARMING_CALLS = 30, 0.005, 3
_HANDOVER_SECONDS, _TRIES = 2e-4, 5
_on_other_streams: set[object] = set()  # the identities of such points
_awaited: set[object] = set()  # and of those whose calls must wait for their results
_defaults: dict[str, Mapping[str, Any]] = {}  # the frameworks' settings before any function changed them


class Loaded(NamedTuple):
    function: Callable[..., Any]
    switches: dict[str, Mapping[str, Any]]
    folder: Path


class CupyCallable(DeviceCode):
    max_queued = 16  # Each call may launch many kernels.

    @staticmethod
    def load(point: DevicePoint, session: DeviceSession) -> Loaded:
        """Points share this process, so none may inherit the settings that another has changed."""
        os.chdir(point.image.parent)
        with users_code():
            for framework in filter(None, map(point.call.framework_for, point.call.arguments)):
                importlib.import_module(framework)
        _defaults.update(switches.current() | _defaults)
        switches.apply(_defaults)
        function = load_function(point.image, point.call.entry, anew=True)
        return Loaded(function, switches.current(), Path.cwd())

    def __init__(
        self, point: DevicePoint, session: DeviceSession, arrays: Mapping[str, DeviceMemory], loaded: Any
    ) -> None:
        super().__init__(point, session, arrays, loaded)
        with users_code():
            os.chdir(loaded.folder)
            switches.apply(_defaults | loaded.switches)
            switches.compile_each_shape()
            device_pools.leave_own_stream()
            values = {a.name: self._value(a) for a in point.call.arguments if a.name in point.call.passed}
            self._configuration = Configuration(loaded.function, dict(point.call.params))
            function = self._configuration.bound(values)
        is_awaited = point.identity in _awaited
        self._eager = EagerCall(function, point.call.outputs, cupy.asarray, awaits=is_awaited)
        # JAX never works on our stream, so the clock goes to JAX's. Fences would cost far more there.
        has_jax = "jax" in map(framework_of, values.values())
        self._own_stream, self._stream = device_pools.jax_stream() if has_jax else None, cupy.cuda.Stream.null
        self._is_fenced = point.identity in _on_other_streams or (has_jax and self._own_stream is None)

    @contextmanager
    def timing(self) -> Iterator[None]:
        if self._own_stream is None:
            yield
            return
        self.session.synchronize()
        self._stream = self._own_stream
        self._stream.use()
        try:
            yield
        finally:
            self._stream = cupy.cuda.Stream.null
            self._stream.use()
            self.session.synchronize()

    def adapt(self, waits: bool) -> list[str]:
        self._configuration.require_all_used()
        if self._eager.is_asynchronous and not self._eager.awaits and self._queues_work_late():
            _awaited.add(self.point.identity)
            raise StalledError
        timer = self.session.time_live if waits else self.session.time_queued
        if self._own_stream is not None or not (
            self._is_fenced or leaves_work_elsewhere(self._call, timer, self.max_queued)
        ):
            return self._eager.notes
        self._is_fenced = True
        _on_other_streams.add(self.point.identity)
        return ["it works on streams of its own, so each call waits for them all", *self._eager.notes]

    def launch(self) -> None:
        fenced(self._call) if self._is_fenced else self._call()

    def launch_alone(self) -> None:
        fenced(self._call) if can_fence() and self._own_stream is None else self.launch()

    def launch_checked(self) -> dict[str, Any]:
        outputs = {argument: self.arrays[argument.name] for argument in self.point.call.outputs}
        before = {argument: memory.checksum() for argument, memory in outputs.items()}
        # The pool's free blocks may hold a right result of another call.
        device_pools.poison_torch_pool()
        self.session.synchronize()
        with cupy.cuda.using_allocator(device_pools.poisoned):
            parts = self._eager.finished_parts(self._call())
        if self.point.call.make_args and not parts:
            parts = named_parts(
                tuple(self._value(a) for a in self.point.call.arguments if a.intent == "scratch")
            )
        await_arrays(parts)
        spans = [*(memory.handle for memory in outputs.values()), *filter(is_on_gpu, parts.values())]
        require_no_straggler(partial(device_pools.ends, list(map(device_pools.span, spans))))
        self.session.synchronize()
        if not outputs:
            return parts
        made = {name: readable(part) for name, part in parts.items() if is_on_gpu(part)}
        self.session.synchronize()
        untouched = [a.name for a, memory in outputs.items() if made and memory.checksum() == before[a]]
        return standing_in(made, self.point.call.outputs, untouched)

    def take_returned(self, returned: Mapping[str, Any]) -> None:
        for argument in (argument for argument in self.point.call.outputs if argument.name in returned):
            array = shaped_like(returned[argument.name], argument.name, argument.shape)
            memory = self.arrays[argument.name]
            if DTYPES[argument.dtype].narrow_epsilon:  # CuPy has no such type.
                raw = memory.download()
                as_array(argument, raw)[...] = array.get()
                memory.upload(raw)
            else:
                cupy.copyto(as_array(argument, memory.handle), array)

    def in_memory(self, result: Any) -> tuple[Argument, DeviceMemory] | None:
        array = readable(result) if is_on_gpu(result) else None
        if array is None or array.dtype.kind != "f" or not array.size:
            return None
        self.session.synchronize()
        array = cupy.ascontiguousarray(array, "float32" if array.itemsize < 4 else None)
        layout = Argument("", array.dtype.name, "out", array.shape, array.shape[-1])
        return layout, CudaMemory(array.reshape(-1).view("uint8"))

    def launch_seconds(self, stage: Callable[[], None], waits: bool) -> float | None:
        """The host's for one call, on an idle GPU. None for one that waits, whose time has them already."""
        times: list[float] = []
        end = time.perf_counter() + _LAUNCHING_SECONDS
        while not waits and len(times) < _MOST_LAUNCHES and (len(times) < 3 or time.perf_counter() < end):
            self._restore(stage)
            start = time.perf_counter()
            self._eager.call()
            times.append(time.perf_counter() - start)
        cupy.cuda.Stream.null.use()
        self.session.synchronize()
        return median(times[1:]) if times else None

    def launched(self, stage: Callable[[], None], waits: bool) -> list[Launched]:
        for _ in range(_WARMING_CALLS):
            self._restore(stage)
            await_arrays(self._call())
        self._restore(stage)
        return launched_by(lambda: await_arrays(self._call()))

    def start_compiling(self, stage: Callable[[], None], waits: bool) -> None:
        compile_in_background(self._call)

    def _restore(self, stage: Callable[[], None]) -> None:
        """Waits for the GPU, and puts back the inputs that a call changes."""
        self.session.synchronize()
        if any(a.has_contents and a.intent != "in" for a in self.point.call.arguments):
            stage()
            self.session.synchronize()

    def _value(self, argument: Argument) -> Any:
        framework = self.point.call.framework_for(argument)
        if not argument.shape:
            return as_scalar(argument, framework)
        return given_as(framework, argument, self.arrays[argument.name].handle)

    def _queues_work_late(self) -> bool:
        """Whether a thread of JAX's still hands the GPU work after the call, which no fence would hold."""

        def seconds_left() -> float:
            result = self._call()
            self.session.synchronize()
            start = time.perf_counter()
            await_arrays(result)
            return time.perf_counter() - start

        return all(seconds_left() > _HANDOVER_SECONDS for _ in range(_TRIES))

    def _call(self) -> Any:
        try:
            return self._eager.call()
        finally:
            self._stream.use()  # Our own work and events stay on this one.
