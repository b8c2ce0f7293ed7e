"""A Python function on CuPy arrays, in the child that owns the GPU."""

import ctypes
import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import cupy

from orchestrator.devices.nvidia.streams import can_fence, fenced, leaves_work_elsewhere
from orchestrator.devices.session import DeviceMemory, DeviceSession
from orchestrator.kinds.python.eager import EagerCall, require_no_straggler
from orchestrator.kinds.shared.arrays import as_array, as_scalar
from orchestrator.kinds.shared.device_code import DeviceCode
from orchestrator.kinds.shared.device_requests import DevicePoint
from orchestrator.kinds.shared.returned import numeric_parts, shaped_like, standing_in
from orchestrator.kinds.shared.user_code import load_function
from orchestrator.processes.faults import users_code

_END_BYTES = 256
_on_other_streams: set[object] = set()  # the identities of such points


class CupyCallable(DeviceCode):
    max_queued = 16  # Each call may launch many kernels.

    @staticmethod
    def load(point: DevicePoint, session: DeviceSession) -> Callable[..., Any]:
        os.chdir(point.image.parent)
        return load_function(point.image, point.call.entry, anew=True)

    def __init__(
        self, point: DevicePoint, session: DeviceSession, arrays: Mapping[str, DeviceMemory], loaded: Any
    ) -> None:
        super().__init__(point, session, arrays, loaded)
        os.chdir(point.image.parent)
        passed = (argument for argument in point.call.arguments if argument.name in point.call.passed)
        values = {a.name: as_array(a, arrays[a.name].handle) if a.shape else as_scalar(a) for a in passed}
        with users_code():
            function = partial(loaded, **values)
        self._eager = EagerCall(function, point.call.outputs, cupy.ndarray, cupy.asarray)
        self._is_fenced = point.identity in _on_other_streams

    def adapt(self, waits: bool) -> list[str]:
        timer = self.session.time_live if waits else self.session.time_queued
        if self._is_fenced or leaves_work_elsewhere(self._call, timer, self.max_queued):
            self._is_fenced = True
            _on_other_streams.add(self.point.identity)
        return [
            "it works on streams of its own, so each call waits for them all"
        ] * self._is_fenced + self._eager.notes

    def launch(self) -> None:
        fenced(self._call) if self._is_fenced else self._call()

    def launch_alone(self) -> None:
        fenced(self._call) if can_fence() else self.launch()

    def launch_checked(self) -> dict[str, Any]:
        outputs = {argument: self.arrays[argument.name] for argument in self.point.call.outputs}
        before = {argument: memory.checksum() for argument, memory in outputs.items()}
        # The pool's free blocks may hold a right result of another call.
        with cupy.cuda.using_allocator(_poisoned):
            parts = self._eager.finished_parts(self._call())
        made = {name: part for name, part in parts.items() if isinstance(part, cupy.ndarray)}
        require_no_straggler(partial(_ends, [*(m.handle for m in outputs.values()), *made.values()]))
        self.session.synchronize()
        if not outputs:
            return numeric_parts(parts, cupy.asnumpy)
        untouched = [a.name for a, memory in outputs.items() if made and memory.checksum() == before[a]]
        return standing_in(made, self.point.call.outputs, untouched)

    def take_returned(self, returned: Mapping[str, Any]) -> None:
        for argument in (argument for argument in self.point.call.outputs if argument.name in returned):
            array = shaped_like(returned[argument.name], argument.name, argument.shape)
            cupy.copyto(as_array(argument, self.arrays[argument.name].handle), array)

    def _call(self) -> Any:
        try:
            return self._eager.call()
        finally:
            cupy.cuda.Stream.null.use()  # Our own work and events stay on this one.


def _poisoned(size: int) -> Any:
    pointer = cupy.get_default_memory_pool().malloc(size)
    pointer.memset_async(0xFF, size, cupy.cuda.get_current_stream())
    return pointer


def _ends(arrays: list[Any]) -> list[bytes]:
    """The first and last bytes of each, once the device is idle. PyDLL keeps other threads from running."""
    driver, ends = ctypes.PyDLL("libcuda.so.1"), []
    driver.cuCtxSynchronize()
    for array in (array for array in arrays if array.flags.forc):
        size = min(array.nbytes, _END_BYTES)
        for offset in (0, array.nbytes - size):
            copy = ctypes.create_string_buffer(size)
            driver.cuMemcpyDtoH_v2(copy, ctypes.c_uint64(array.data.ptr + offset), ctypes.c_size_t(size))
            ends.append(copy.raw)
    return ends
