"""The `cluster` and `submit` settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from orchestrator.planning.validation import require

DeviceKind = Literal["cpu", "gpu"]


@dataclass(frozen=True)
class PoolSettings:
    kind: DeviceKind | None = None


@dataclass(frozen=True)
class ClusterSettings:
    kind: str = "local"  # the module of orchestrator.cluster.backends that starts it
    workers: int = 1
    pools: Mapping[str, PoolSettings] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require(self.workers > 0, "workers", "must be above 0")

    def device_kinds(self) -> dict[str, DeviceKind]:
        """Every device class, and the kind of device that it is."""
        built_in: dict[str, DeviceKind] = {"cpu": "cpu", "gpu": "gpu"}
        return built_in | {name: pool.kind or built_in.get(name, "cpu") for name, pool in self.pools.items()}

    def default_devices(self) -> list[str]:
        """The pools, and the built-in class of any kind that no pool has."""
        kinds = self.device_kinds()
        pooled = {kinds[name] for name in self.pools}
        return [name for name, kind in kinds.items() if name in self.pools or kind not in pooled]


@dataclass(frozen=True)
class SubmitSettings:
    kind: str
