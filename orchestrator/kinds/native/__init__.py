"""A compiled function that takes host pointers: C, C++ or Fortran."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from orchestrator.kinds.shared.variants import EntryVariant
from orchestrator.model.nodes import DeviceKind
from orchestrator.model.validation import require


@dataclass(frozen=True)
class NativeVariant(EntryVariant):
    """Whatever no other kind claims. On a GPU, it moves its own data there."""

    kind, title, product, precedence = "native", "a host function", "library", 0
    platforms = MappingProxyType({"cpu": "cpu", "gpu": "nvidia"})

    def __post_init__(self) -> None:
        super().__post_init__()
        is_placed = self.device or "cuda" not in self.languages
        require(is_placed, "", "give grid and block, or `memory: device` for a host entry")

    @classmethod
    def claims(cls, keys: Mapping[str, Any], languages: set[str]) -> bool:
        return True

    def runner_class(self, device_kind: DeviceKind) -> type[Any]:
        from orchestrator.kinds.native.runner import NativeRunner

        return NativeRunner
