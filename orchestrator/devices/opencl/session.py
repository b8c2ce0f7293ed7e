"""An OpenCL device's memory and clock. Only the child that owns the device imports this."""

from functools import cached_property
from typing import Any

import numpy as np
import pyopencl as cl

from orchestrator.devices.nvidia import sensors_of
from orchestrator.devices.opencl.discovery import find_device
from orchestrator.devices.session import DeviceMemory, DeviceSession, Launcher
from orchestrator.model.nodes import Device

_NVIDIA = 0x10DE


class OpenclMemory(DeviceMemory):
    """A stretch of a buffer."""

    def __init__(self, queue: Any, buffer: Any, start: int, size: int) -> None:
        self._queue, self._buffer, self._start, self.size = queue, buffer, start, size

    @cached_property
    def handle(self) -> Any:
        return self._buffer.get_sub_region(self._start, max(self.size, 1))

    def part(self, start: int, size: int) -> DeviceMemory:
        return OpenclMemory(self._queue, self._buffer, self._start + start, size)

    def fill(self, byte: int) -> None:
        if self.size:
            cl.enqueue_fill_buffer(self._queue, self._buffer, np.uint8(byte), self._start, self.size)

    def copy_from(self, other: DeviceMemory) -> None:
        assert isinstance(other, OpenclMemory)
        if self.size:
            offsets = {"src_offset": other._start, "dst_offset": self._start}
            cl.enqueue_copy(self._queue, self._buffer, other._buffer, byte_count=self.size, **offsets)

    def upload(self, content: np.ndarray) -> None:
        if self.size:
            cl.enqueue_copy(self._queue, self._buffer, content, dst_offset=self._start)

    def download(self) -> np.ndarray:
        content = np.empty(self.size, np.uint8)
        if self.size:
            cl.enqueue_copy(self._queue, content, self._buffer, src_offset=self._start)
        return content


class OpenclSession(DeviceSession):
    """Its clock takes launchers that return the events of what they queued."""

    def __init__(self, device: Device) -> None:
        super().__init__(device)
        handle = find_device(device)
        self.context = cl.Context([handle])
        self.queue = cl.CommandQueue(self.context, properties=cl.command_queue_properties.PROFILING_ENABLE)
        if handle.vendor_id == _NVIDIA:
            self.sensors = sensors_of(device)

    def allocate(self, size: int) -> DeviceMemory:
        return OpenclMemory(
            self.queue, cl.Buffer(self.context, cl.mem_flags.READ_WRITE, max(size, 1)), 0, size
        )

    def synchronize(self) -> None:
        self.queue.finish()

    def time_queued(self, launch: Launcher, calls: int) -> float | None:
        return self.time_live(launch, calls)

    def time_live(self, launch: Launcher, calls: int) -> float:
        """Each launch's own time. The gaps between them are the driver's, and outlast a short kernel."""
        events = [event for _ in range(calls) for event in launch()]
        events[-1].wait()
        return float(sum(event.profile.end - event.profile.start for event in events)) * 1e-9
