"""Whatever has an OpenCL driver, through PyOpenCL: GPUs of any make, and CPUs."""

import importlib.util
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.devices.base import Discovery, Package, Place, Platform
from orchestrator.devices.cpu.placement import thread_environment
from orchestrator.devices.node import inherited_environment
from orchestrator.errors import InternalError, PointError
from orchestrator.model.points import Point

if TYPE_CHECKING:
    from orchestrator.processes.supervisor import Supervisor

_DISCOVERY_SECONDS = 120
_PYOPENCL = Package(
    "PyOpenCL", "pyopencl", "runs OpenCL kernels", "install this package with its opencl extra"
)


class OpenclPlatform(Platform):
    packages = (_PYOPENCL,)
    session = "orchestrator.devices.opencl.session:OpenclSession"

    def discover(self, supervisor: "Supervisor") -> Discovery:
        """In a child, since listing loads every driver, and some start threads or crash."""
        from orchestrator.processes.service import Service

        if not importlib.util.find_spec(_PYOPENCL.module):
            return Discovery((), f"{_PYOPENCL.name} is missing: {_PYOPENCL.remedy}")
        child = Service(supervisor, "orchestrator.devices.opencl.discovery:Drivers", inherited_environment())
        try:
            found: Discovery = child.call("discover", timeout=_DISCOVERY_SECONDS)
        except InternalError:
            raise
        except PointError as error:
            return Discovery((), f"the OpenCL drivers cannot list their devices: {error}")
        finally:
            child.stop()
        return found

    def environment(self, base: Mapping[str, str], point: Point, place: Place, cache: Path) -> dict[str, str]:
        env = driver_environment(base, cache)
        if place.device.kind == "gpu":
            return env
        threads = dict.fromkeys(("POCL_CPU_MAX_CU_COUNT", "POCL_MAX_PTHREAD_COUNT"), str(point.threads))
        return thread_environment(env, point, place.cores) | threads


def driver_environment(base: Mapping[str, str], cache: Path) -> dict[str, str]:
    """Under it, a build gets the options that were asked for, and sees the headers as they are now."""
    env = {"POCL_CACHE_DIR": str(cache / "pocl"), **base, "PYOPENCL_NO_CACHE": "1", "CUDA_CACHE_DISABLE": "1"}
    return {name: value for name, value in env.items() if name != "PYOPENCL_BUILD_OPTIONS"}
