"""OpenCL kernels. `grid` counts work-groups, and `block` the work-items in each."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from orchestrator.kinds.shared.variants import LaunchedVariant
from orchestrator.model.nodes import DeviceKind


@dataclass(frozen=True)
class OpenclVariant(LaunchedVariant):
    kind, title = "opencl", "an OpenCL kernel"
    platforms = MappingProxyType({"gpu": "opencl", "cpu": "opencl"})

    @classmethod
    def claims(cls, keys: Mapping[str, Any], languages: set[str]) -> bool:
        return "opencl" in languages

    def runner_class(self, device_kind: DeviceKind) -> type[Any]:
        from orchestrator.kinds.opencl.runner import OpenclRunner

        return OpenclRunner
