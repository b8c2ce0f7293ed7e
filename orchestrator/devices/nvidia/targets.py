"""NVIDIA's instruction sets: how flags name them, and which GPU runs which."""

import re
from collections.abc import Sequence

from orchestrator.errors import PointError
from orchestrator.model.nodes import Device

TARGET = re.compile(r"(sm|compute)_(\d+)([a-z]?)")
_TARGET_FLAG = re.compile(r"(?:-arch|--gpu-architecture|-gencode|--generate-code)[= ]\S*?(\w+)\]?(?: |$)")
_PTX_RELEASE = re.compile(rb"Cuda compilation tools, release (\d+\.\d+)")


def target_in_flags(flags: Sequence[str]) -> str | None:
    found = _TARGET_FLAG.findall(" ".join(flags))
    return found[-1] if found else None


def require_runnable(target: str, gpu: Device) -> None:
    """Machine code runs on later GPUs of its generation, and PTX on all later ones. `90a` means 9.0 only."""
    if parts := TARGET.fullmatch(target):
        wanted, present = int(parts[2]), int(gpu.target.removeprefix("sm_"))
        crosses_generations = parts[1] == "compute" and not parts[3]
        last = wanted if parts[3] == "a" else present if crosses_generations else wanted // 10 * 10 + 9
        if not wanted <= present <= last:
            raise PointError("skipped", f"this {gpu.name} ({gpu.target}) cannot run code for {target}")


def why_not_loaded(error: str, image: bytes, target: str, gpu: Device) -> str:
    """The driver's refusal of an image, in words. PTX of a later release than the driver's is unreadable."""
    release = _PTX_RELEASE.search(image)
    if "UNSUPPORTED_PTX_VERSION" not in error or not release:
        return f"this {gpu.name} ({gpu.target}) cannot run code for {target}: {error}"
    return (
        f"its PTX is from CUDA {release[1].decode()}, and the driver reads only up to {gpu.driver}. Use the "
        f"target {gpu.target}, update the driver, or use a compiler of the driver's release: for NVRTC, "
        f"pip install 'cuda-toolkit[nvrtc]=={gpu.driver.removeprefix('CUDA ')}.*'"
    )
