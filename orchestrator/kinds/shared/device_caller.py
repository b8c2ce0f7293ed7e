"""Times one point's calls on a device: singly, or as the steady loop."""

from collections.abc import Callable, Sequence
from typing import Any

from orchestrator.devices.session import DeviceMemory, Launcher
from orchestrator.errors import PointError
from orchestrator.kinds.shared.device_arrays import DeviceArray
from orchestrator.kinds.shared.device_code import DeviceCode
from orchestrator.kinds.shared.fresh_calls import HEAD_BYTES, LATE_WRITE, Caller, Inputs, Probe
from orchestrator.processes.faults import users_code


class DeviceCaller(Caller):
    def __init__(
        self,
        code: DeviceCode,
        arrays: Sequence[DeviceArray],
        evict: Callable[[], None],
        waits: bool,
        is_warm: bool,
    ) -> None:
        self.code, self.arrays, self._evict = code, arrays, evict
        self.waits = waits  # for the device, so that its calls cannot all be queued first
        self._is_warm, self._is_probing = is_warm, False
        self._on_return = b""
        self._restored = [array for array in arrays if array.is_restored]

    @property
    def is_one_by_one(self) -> bool:
        return self.code.point.cold or bool(self._restored)

    def stage(self, inputs: Inputs, keep_outputs: bool) -> None:
        self._is_warm &= inputs == Inputs.MAIN  # Code may tune itself, or record a graph, as it warms up.
        for array in self.arrays:
            if array.argument.has_contents or not keep_outputs:
                array.reset(inputs)

    def probe(self, is_thorough: bool = True) -> Probe:
        self._is_probing = True  # Poisoning leaves the cache in another state than a call does.
        return Probe(*self.fresh_call(is_thorough), *self.repeated_call())

    def launch_checked(self, poisoned: bytes) -> tuple[dict[str, Any], bool]:
        """The result of code that has no output arrays, and whether the call wrote their heads."""
        returned = self.code.launch_checked()
        self.code.session.synchronize()
        writes_heads = self.heads() != poisoned
        self.code.take_returned(returned)
        self._on_return = self._output_starts()
        return {} if self.code.point.call.outputs else returned, writes_heads

    def require_no_late_write(self) -> None:
        """Call it once the outputs of the checked call have been read."""
        self.code.session.synchronize()
        if self._output_starts() != self._on_return:
            raise PointError("wrong", LATE_WRITE)

    def time_call(self) -> float:
        return self._time(self.code.launch_alone, 1, evicts=self._is_probing or self.code.point.cold)

    def sample(self, calls: int) -> float:
        """Seconds per call."""
        for array in self._restored:
            array.reset()
        return self._time(self.code.launch, calls, self.code.point.cold) / calls

    def calibrate(self) -> tuple[int, float]:
        """The calls per sample, and the seconds of one."""
        point, seconds = self.code.point, self.sample(1)
        if self.is_one_by_one or seconds >= point.sample_time:
            return 1, seconds
        limit = max(1, self.code.max_queued // max(1, len(point.call.launches)))
        # A single short call reads mostly as the events' own time.
        seconds = self.sample(min(limit, 4))
        return min(limit, int(point.sample_time / seconds) + 1), seconds

    def heads(self) -> bytes:
        return b"".join(head.download().tobytes() for head in self._heads())

    def undo_writes(self) -> None:
        for head in self._heads():
            head.upload(head.download() ^ 0xFF)
        for array in self._restored:
            array.reset()

    def _output_starts(self) -> bytes:
        outputs = (array.memory for array in self.arrays if array.argument.is_output)
        return b"".join(_head(memory).download().tobytes() for memory in outputs)

    def _heads(self) -> list[DeviceMemory]:
        watched = self.code.point.call.watched_outputs
        return [_head(array.memory) for array in self.arrays if array.argument in watched]

    @users_code()
    def _time(self, launch: Launcher, calls: int, evicts: bool) -> float:
        session = self.code.session
        if evicts:
            self._evict()
        # A first call may compile or allocate, which it cannot do while the device is blocked.
        is_live, self._is_warm = self.waits or not self._is_warm, True
        if self.code.has_own_clock:
            seconds: float | None = self.code.time_on_host(calls)
        else:
            with self.code.timing():
                seconds = (session.time_live if is_live else session.time_queued)(launch, calls)
        if seconds is None:
            raise StalledError
        return max(seconds, 1e-9)


def _head(memory: DeviceMemory) -> DeviceMemory:
    return memory.part(0, min(memory.size, HEAD_BYTES))


class StalledError(Exception):
    """The calls could not all be queued first, so they have run without giving a time."""
