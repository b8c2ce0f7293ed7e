"""What a worker and a device's child exchange. Each request is complete, so a new child can take over."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from orchestrator.kinds.shared.arrays import StoredArrays
from orchestrator.model.builds import BuildDetails
from orchestrator.model.calls import Call
from orchestrator.model.nodes import Device


@dataclass(frozen=True)
class DevicePoint:
    code: str  # `module:Class` of its DeviceCode
    image: Path
    details: BuildDetails
    harness: Path | None
    call: Call
    inputs: StoredArrays
    device: Device
    sample_time: float
    cold: bool


@dataclass(frozen=True)
class DeviceCheck:
    outputs: StoredArrays
    expected: StoredArrays | None
    tolerances: Mapping[str, float]  # by output
    live: frozenset[str]


@dataclass(frozen=True)
class DeviceResult:
    error: float | None  # None if the outputs were sent for the host to judge
    calls: int  # in one sample
    seconds: float  # of one call
    ran_on: str
    notes: tuple[str, ...]
