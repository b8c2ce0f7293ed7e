"""NVIDIA's instruction sets: how flags name them, and which GPU runs which."""

import re
from collections.abc import Sequence

from orchestrator.errors import PointError
from orchestrator.model.nodes import Device

TARGET = re.compile(r"(sm|compute)_(\d+)([a-z]?)")
_TARGET_FLAG = re.compile(r"(?:-arch|--gpu-architecture|-gencode|--generate-code)[= ]\S*?(\w+)\]?(?: |$)")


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
