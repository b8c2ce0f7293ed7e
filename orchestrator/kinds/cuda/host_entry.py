"""A host function that works on device pointers, in the child that owns the GPU."""

import ctypes
from collections.abc import Mapping
from typing import Any

import numpy as np

from orchestrator.devices.session import DeviceMemory, DeviceSession
from orchestrator.kinds.cuda.offloading import offload_runtime
from orchestrator.kinds.shared.arrays import as_scalar
from orchestrator.kinds.shared.device_code import DeviceCode
from orchestrator.kinds.shared.device_requests import DevicePoint
from orchestrator.processes.faults import users_code


class HostEntry(DeviceCode):
    """It is timed by the host's clock, up to the end of all work on the device."""

    has_own_clock = True

    @staticmethod
    def load(point: DevicePoint, session: DeviceSession) -> Any:
        """Each runner has a child of its own, and starts another to lose the library's state."""
        with users_code():
            return ctypes.CDLL(str(point.image))[point.call.entry]

    def __init__(
        self, point: DevicePoint, session: DeviceSession, arrays: Mapping[str, DeviceMemory], loaded: Any
    ) -> None:
        super().__init__(point, session, arrays, loaded)
        arguments = point.call.arguments
        self._scalars = {a.name: np.array(as_scalar(a)) for a in arguments if not a.shape}
        addresses = [
            arrays[a.name].handle.data.ptr if a.shape else self._scalars[a.name].ctypes.data
            for a in arguments
        ]
        self._values = (ctypes.c_void_p * len(addresses))(*addresses)
        self._loop = ctypes.CDLL(str(point.harness)).timed_calls
        self._loop.restype = ctypes.c_double
        self._entry = loaded
        if runtime := offload_runtime(point.image):
            runtime.hold([(memory.handle.data.ptr, memory.size) for memory in arrays.values()])
            self.ran_on = "device"
        self._synchronize = ctypes.CDLL("libcuda.so.1").cuCtxSynchronize

    def launch(self) -> None:
        self.time_on_host(1)

    def time_on_host(self, calls: int) -> float:
        return float(self._loop(self._entry, self._values, ctypes.c_long(calls), self._synchronize))
