"""A node's devices, as the platforms that a run needs see them."""

from collections.abc import Iterable

from orchestrator.devices import platforms
from orchestrator.devices.node import describe_node
from orchestrator.model.nodes import Device, DeviceKind
from orchestrator.processes.supervisor import Supervisor


class Hardware:
    def __init__(self, names: Iterable[str], supervisor: Supervisor) -> None:
        """Only these platforms are asked: starting a driver takes a moment."""
        self._found = {name: platforms()[name].discover(supervisor) for name in names}
        lacks = (found.lack for found in self._found.values() if found.lack)
        seen = [device for found in self._found.values() for device in found.devices]
        used = [device for device in seen if device in self.devices(device.platform, device.kind)]
        self.node = describe_node(used, "; ".join(lacks), idle=[d for d in seen if d not in used])

    def devices(self, platform: str, kind: DeviceKind) -> list[Device]:
        """Those of the first one's model. A point is built for that model, and a curve has to stay on it."""
        found = [device for device in self._found[platform].devices if device.kind == kind]
        return [device for device in found if _model(device) == _model(found[0])]

    def lack(self, platform: str, kind: DeviceKind) -> str:
        """Why there is no such device; empty if there is one."""
        if self.devices(platform, kind):
            return ""
        return self._found[platform].lack or f"{platform} has no {kind} device on this node"


def _model(device: Device) -> tuple[str, ...]:
    return device.name, device.target, device.driver
