"""What every platform provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from orchestrator.model.nodes import Device
from orchestrator.model.points import Point

if TYPE_CHECKING:
    from orchestrator.processes.supervisor import Supervisor


@dataclass(frozen=True)
class Place:
    """Where a point runs."""

    device: Device
    cores: tuple[int, ...]
    shared: bool = False  # other measurements may be using the node's cores
    core_type: str = ""  # of a CPU point on a hybrid CPU


class Discovery(NamedTuple):
    devices: tuple[Device, ...]
    lack: str = ""  # why it found no more than these, for the rows that are skipped


class Package(NamedTuple):
    """A Python package that a platform uses."""

    name: str
    module: str
    use: str
    remedy: str


class Platform(ABC):
    """Planning imports every platform, so a subclass keeps its own imports light."""

    variables: ClassVar[tuple[str, ...]] = ()  # how the variables begin that concern no other platform
    choosing_variables: ClassVar[tuple[str, ...]] = ()  # those that decide which device a child gets
    target_examples: ClassVar[str] = ""
    packages: ClassVar[tuple[Package, ...]] = ()  # the first is needed for timing
    checks_its_cache: ClassVar[bool] = False  # If not, its compiled code is kept for one run only.
    session: ClassVar[str] = ""  # `module:Class` of its DeviceSession, if it has memory of its own

    @abstractmethod
    def discover(self, supervisor: "Supervisor") -> Discovery:
        """The devices that this process may use."""

    @abstractmethod
    def environment(self, base: Mapping[str, str], point: Point, place: Place, cache: Path) -> dict[str, str]:
        """`base`, changed to hold a child to its place. `cache` is a folder for compiled code."""

    def is_target(self, target: str) -> bool:
        """Whether this value of the axis `target` names one of its instruction sets."""
        return False

    def require_runnable(self, target: str, device: Device) -> None:  # noqa: B027
        """Raises PointError if the device cannot run code that was built for this target."""

    def misfit(self, device: Device) -> str:
        """Why the installed packages cannot work with this device, and the cure. Empty if they can."""
        return ""

    def remedy(self, package: Package, devices: Sequence[Device]) -> str:
        """How to get a missing package, for these devices of its own."""
        return package.remedy
