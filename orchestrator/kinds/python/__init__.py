"""A Python function: on NumPy arrays or, on a GPU, CuPy arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from orchestrator.kinds.shared.variants import EntryVariant
from orchestrator.model.nodes import DeviceKind


@dataclass(frozen=True)
class PythonVariant(EntryVariant):
    kind, title, product, precedence = "python", "a Python function", "script", 20
    platforms = MappingProxyType({"cpu": "cpu", "gpu": "nvidia"})

    @classmethod
    def claims(cls, keys: Mapping[str, Any], languages: set[str]) -> bool:
        return "python" in languages

    def runner_class(self, device_kind: DeviceKind) -> type[Any]:
        from orchestrator.kinds.python.runner import CupyRunner, NumpyRunner

        return CupyRunner if device_kind == "gpu" else NumpyRunner

    def functions(self) -> Mapping[str, str | None]:
        is_fixed = "{" not in str(self.entry)
        return {**super().functions(), "entry": f"{self.source[0]}:{self.entry}" if is_fixed else None}
