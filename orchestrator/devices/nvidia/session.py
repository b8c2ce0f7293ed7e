"""A GPU's memory and clock through CuPy. Only the child that owns the GPU imports this."""

from typing import Any

import cupy
import numpy as np

from orchestrator.devices.nvidia import inspection, sensors_of
from orchestrator.devices.nvidia.stopwatch import Stopwatch
from orchestrator.devices.session import DeviceMemory, DeviceSession, Launcher
from orchestrator.model.arguments import Argument
from orchestrator.model.nodes import Device


class CudaMemory(DeviceMemory):
    """`handle` is a CuPy array of bytes."""

    def __init__(self, handle: Any) -> None:
        self.handle, self.size = handle, handle.size

    def part(self, start: int, size: int) -> DeviceMemory:
        return CudaMemory(self.handle[start : start + size])

    def fill(self, byte: int) -> None:
        self.handle.data.memset_async(byte, self.size)

    def copy_from(self, other: DeviceMemory) -> None:
        self.handle.data.copy_from_device_async(other.handle.data, self.size)

    def upload(self, content: np.ndarray) -> None:
        self.handle.set(content)

    def download(self) -> np.ndarray:
        content: np.ndarray = self.handle.get()
        return content

    def is_filled_with(self, byte: int) -> bool:
        return inspection.is_filled_with(self.handle, byte)

    def checksum(self) -> int:
        return inspection.checksum(self.handle)

    def distance_from(
        self, layout: Argument, expected: DeviceMemory, expected_layout: Argument
    ) -> tuple[float, float]:
        return inspection.distance(layout, self.handle, expected_layout, expected.handle)


class CudaSession(DeviceSession):
    can_judge = True

    def __init__(self, device: Device) -> None:
        super().__init__(device)
        self._stopwatch = Stopwatch()
        inspection.module()
        self.sensors = sensors_of(device)

    def allocate(self, size: int) -> DeviceMemory:
        return CudaMemory(cupy.empty(size, np.uint8))

    def release_unused(self) -> None:
        cupy.get_default_memory_pool().free_all_blocks()

    def synchronize(self) -> None:
        cupy.cuda.runtime.deviceSynchronize()

    def time_queued(self, launch: Launcher, calls: int) -> float | None:
        return self._stopwatch.blocked(launch, calls)

    def time_live(self, launch: Launcher, calls: int) -> float:
        return self._stopwatch.unblocked(launch, calls)
