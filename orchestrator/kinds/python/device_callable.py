"""A Python function on CuPy arrays, in the child that owns the GPU."""

import os
from collections.abc import Mapping
from functools import partial

from orchestrator.devices.session import DeviceMemory, DeviceSession
from orchestrator.kinds.shared.arrays import as_array, as_scalar
from orchestrator.kinds.shared.device_code import DeviceCode
from orchestrator.kinds.shared.device_requests import DevicePoint
from orchestrator.kinds.shared.user_code import load_function


class CupyCallable(DeviceCode):
    max_queued = 16  # Each call may launch many kernels.

    def __init__(
        self, point: DevicePoint, session: DeviceSession, arrays: Mapping[str, DeviceMemory]
    ) -> None:
        super().__init__(point, session, arrays)
        os.chdir(point.image.parent)
        passed = (argument for argument in point.call.arguments if argument.name in point.call.passed)
        values = {a.name: as_array(a, arrays[a.name].handle) if a.shape else as_scalar(a) for a in passed}
        self._call = partial(load_function(point.image, point.call.entry), **values)

    def launch(self) -> None:
        self._call()
