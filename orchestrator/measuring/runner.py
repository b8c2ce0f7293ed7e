"""What every kind of kernel provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from orchestrator.measuring.placement import Place, point_environment
from orchestrator.model.calls import Call
from orchestrator.model.manifest import VariantSpec
from orchestrator.model.points import Point
from orchestrator.model.settings import MeasureSettings
from orchestrator.toolchains.cache import Build

if TYPE_CHECKING:
    from orchestrator.measuring.bench import Bench, Lane


@dataclass(frozen=True)
class Round:
    times: Mapping[str, Sequence[float]]  # seconds per call, by region; a kernel's only region is ""
    calls: int = 1  # in each sample
    throttled: bool = False
    gpu_clock_mhz: float | None = None
    context_switches: float | None = None  # per call


@dataclass(frozen=True)
class Job:
    bench: "Bench"
    lane: "Lane"
    point: Point
    call: Call
    build: Build
    place: Place
    settings: MeasureSettings

    @property
    def variant(self) -> VariantSpec:
        return self.bench.workload.variant(self.point)

    @cached_property
    def environment(self) -> dict[str, str]:
        return point_environment(self.bench.run_environment(self.point, self.build), self.point, self.place)


class Runner(ABC):
    """Runs one point, always in a child. Any method may raise PointError."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.facts: dict[str, Any] = {}  # columns of its row
        self.series: dict[str, Sequence[Any]] = {}
        self.notes: list[str] = []  # caveats, for its row's message
        self.resolution = 0.0  # the smallest relative difference that its times can show
        self.round_cost = 0.0  # seconds, as `check` foresees it

    @classmethod
    def start_tools(cls, bench: "Bench", point: Point, call: Call) -> list[Future[Any]]:
        """Starts whatever must be compiled, apart from the point's build, before any timing begins."""
        return []

    @abstractmethod
    def check(self, baseline: "Runner | None", samples: int) -> Round:
        """Verifies the output, sets `checked_against`, and takes `samples` samples on the way."""

    @abstractmethod
    def run_round(self) -> Round: ...

    def observe(self) -> None:  # noqa: B027
        """After the rounds: passes that would disturb a timing."""

    def close(self) -> None:  # noqa: B027
        """Called even if a method has failed."""
