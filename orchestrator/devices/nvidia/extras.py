"""Which of this package's CUDA extras suits a machine. Run as a module, it prints that for `make run`."""

import re
from collections.abc import Sequence
from functools import cache

from orchestrator.devices.nvidia.discovery import driver_version, find_gpus
from orchestrator.model.nodes import Device

# The oldest compute capability that each release's NVRTC compiles for, newest release first.
_OLDEST_TARGET = {13: 75, 12: 50}


def suitable_releases(driver: str, gpus: Sequence[Device]) -> list[int]:
    """The major releases of CUDA that the driver runs, and that compile for every card. Newest first."""
    major = int(found[0]) if (found := re.search(r"\d+", driver)) else 0
    return [
        release
        for release, oldest in _OLDEST_TARGET.items()
        if release <= major and all(int(gpu.target.removeprefix("sm_")) >= oldest for gpu in gpus)
    ]


def advice(driver: str, gpus: Sequence[Device]) -> str:
    """What to install."""
    if releases := suitable_releases(driver, gpus):
        return f"install this package with its cuda{releases[0]} extra"
    return "use a driver for CUDA 12 or later, and a GPU of sm_50 or later"


def misfit(gpu: Device) -> str:
    """Why the installed extra cannot work with this GPU, and the cure. Empty if it can."""
    installed = _installed_release()
    if not installed or installed in suitable_releases(gpu.driver, [gpu]):
        return ""
    machine = f"this {gpu.name} ({gpu.target}) with a driver for {gpu.driver}"
    cure = advice(gpu.driver, [gpu])
    return f"the cuda{installed} extra does not support {machine}: remove cupy-cuda{installed}x, and {cure}"


@cache
def _installed_release() -> int | None:
    """None also for a CuPy that is not from PyPI, whose name does not say."""
    from importlib.metadata import distributions

    return next((n for n in _OLDEST_TARGET if any(distributions(name=f"cupy-cuda{n}x"))), None)


if __name__ == "__main__":
    print(*suitable_releases(driver_version(), find_gpus()[0])[:1])
