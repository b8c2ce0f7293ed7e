"""NVIDIA GPUs, through the CUDA driver and CuPy."""

import importlib.util
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.devices.base import Discovery, Package, Place, Platform
from orchestrator.devices.nvidia import targets
from orchestrator.errors import PointError
from orchestrator.model.nodes import Device
from orchestrator.model.points import Point

if TYPE_CHECKING:
    from orchestrator.devices.session import Sensors
    from orchestrator.processes.supervisor import Supervisor

_INSTALL = "install this package with its cuda12 or cuda13 extra"


def sensors_of(device: Device) -> "Sensors":
    """Without NVML a card is still timed, with no word on its clock or energy."""
    from orchestrator.devices.session import Sensors

    if not importlib.util.find_spec("pynvml"):
        return Sensors()
    from orchestrator.devices.nvidia.sensors import NvmlSensors

    return NvmlSensors(device.uuid)


class NvidiaPlatform(Platform):
    variables = ("CUDA_",)
    choosing_variables = ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER")
    target_examples = "sm_90 or compute_80 (PTX)"
    packages = (
        Package("CuPy", "cupy", "launches kernels", _INSTALL),
        Package("NVML", "pynvml", "reads clocks and energy", _INSTALL),
    )
    checks_its_cache = True  # CuPy stores a hash with each kernel.
    session = "orchestrator.devices.nvidia.session:CudaSession"

    def discover(self, supervisor: "Supervisor") -> Discovery:
        from orchestrator.devices.nvidia.discovery import find_gpus

        return Discovery(*find_gpus())

    def environment(self, base: Mapping[str, str], point: Point, place: Place, cache: Path) -> dict[str, str]:
        # The home folder, where CuPy would keep its cache, may be read-only.
        return {
            "CUPY_CACHE_DIR": str(cache / "cupy"),
            "XLA_PYTHON_CLIENT_PREALLOCATE": "false",  # JAX would take most of the card's memory.
            **base,
            "CUDA_VISIBLE_DEVICES": place.device.visible_as,
        }

    def is_target(self, target: str) -> bool:
        return bool(targets.TARGET.fullmatch(target))

    def require_runnable(self, target: str, device: Device) -> None:
        if problem := self.misfit(device):
            raise PointError("skipped", problem)
        targets.require_runnable(target, device)

    def misfit(self, device: Device) -> str:
        from orchestrator.devices.nvidia.extras import misfit

        return misfit(device)

    def remedy(self, package: Package, devices: Sequence[Device]) -> str:
        from orchestrator.devices.nvidia.extras import advice

        return advice(devices[0].driver, devices) if devices else package.remedy
