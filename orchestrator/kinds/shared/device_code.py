"""A point's code inside a device's child: what a kind adds there."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from orchestrator.devices.session import DeviceMemory, DeviceSession
from orchestrator.kinds.shared.device_requests import DevicePoint


class DeviceCode(ABC):
    """It is made anew for each request, so a subclass caches whatever is slow to load."""

    # A full launch queue would make the host wait for the blocked device.
    max_queued: ClassVar[int] = 256
    # True for code that times itself, in `time_on_host`, because it may use any stream or wait.
    has_own_clock: ClassVar[bool] = False

    def __init__(
        self, point: DevicePoint, session: DeviceSession, arrays: Mapping[str, DeviceMemory]
    ) -> None:
        self.point, self.session, self.arrays = point, session, arrays
        self.ran_on = ""

    @abstractmethod
    def launch(self) -> Any:
        """Queues one call. The session's clock gets what it returns."""

    def time_on_host(self, calls: int) -> float:
        raise NotImplementedError
