"""Compiled code on an NVIDIA GPU's memory: CUDA kernels, and host functions that launch their own."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal

from orchestrator.kinds.shared.variants import EntryVariant, LaunchedVariant
from orchestrator.model.nodes import DeviceKind
from orchestrator.model.validation import require


@dataclass(frozen=True)
class CudaVariant(LaunchedVariant):
    kind, title, precedence = "cuda", "a CUDA kernel", 30
    platforms = MappingProxyType({"gpu": "nvidia"})

    def __post_init__(self) -> None:
        super().__post_init__()
        require("cuda" in self.languages, "", "grid, block and launches need a .cu source, or a .cl one")

    @classmethod
    def claims(cls, keys: Mapping[str, Any], languages: set[str]) -> bool:
        return not keys.keys().isdisjoint(("grid", "block", "launches"))

    def runner_class(self, device_kind: DeviceKind) -> type[Any]:
        from orchestrator.kinds.cuda.runner import CudaRunner

        return CudaRunner


@dataclass(frozen=True)
class DeviceEntryVariant(EntryVariant):
    """A host function that is handed device pointers."""

    kind, title, product, precedence = "device_entry", "a host function with `memory: device`", "library", 10
    platforms = MappingProxyType({"gpu": "nvidia"})

    memory: Literal["host", "device"] = "device"

    @classmethod
    def claims(cls, keys: Mapping[str, Any], languages: set[str]) -> bool:
        return bool(keys.get("memory", "host") != "host")

    def runner_class(self, device_kind: DeviceKind) -> type[Any]:
        from orchestrator.kinds.cuda.runner import DeviceEntryRunner

        return DeviceEntryRunner
