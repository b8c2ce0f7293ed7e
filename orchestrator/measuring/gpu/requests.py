"""What a worker sends to a GPU's child. Each request is complete, so a new child can take over."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from orchestrator.measuring.arrays import StoredArray
from orchestrator.model.calls import Call
from orchestrator.model.nodes import Device


@dataclass(frozen=True)
class GpuJob:
    kind: str
    image: Path
    symbols: Mapping[str, str]
    target: str
    loop: Path | None  # the library that calls a host entry
    call: Call
    problem: str  # equal for jobs with the same inputs
    inputs: Mapping[str, StoredArray]
    gpu: Device
    sample_time: float
    cold: bool


@dataclass(frozen=True)
class Expected:
    token: str
    arrays: Mapping[str, StoredArray]
