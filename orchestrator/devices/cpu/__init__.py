"""The host's own processor. Its clock is read by each kind's harness."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.devices.base import Discovery, Place, Platform
from orchestrator.devices.cpu import cpus
from orchestrator.devices.cpu.placement import thread_environment
from orchestrator.model.nodes import Device
from orchestrator.model.points import Point

if TYPE_CHECKING:
    from orchestrator.processes.supervisor import Supervisor


class CpuPlatform(Platform):
    variables = ("OMP_", "GOMP_", "KMP_")

    def discover(self, supervisor: "Supervisor") -> Discovery:
        return Discovery((Device(cpus.cpu_model(), driver=cpus.cpu_identity(), platform="cpu", kind="cpu"),))

    def environment(self, base: Mapping[str, str], point: Point, place: Place, cache: Path) -> dict[str, str]:
        return thread_environment(base, point, place.cores)
