"""Points, and the batches in which they are measured."""

from dataclasses import dataclass
from typing import NamedTuple

from orchestrator.digest import digest
from orchestrator.model.settings import MeasureSettings
from orchestrator.model.validation import Scalar


class Point(NamedTuple):
    """One combination of axis values. A tuple, because a plan can hold millions."""

    kernel: str
    variant: str
    device: str
    toolchain: str
    size: int
    threads: int = 1
    ranks: int = 1
    target: str = ""
    params: tuple[tuple[str, Scalar], ...] = ()  # sorted by name
    env: tuple[tuple[str, str], ...] = ()  # sorted by name
    flags: str = ""

    @property
    def id(self) -> str:
        return digest(self)

    def coordinates(self) -> dict[str, Scalar]:
        """By the names of the store's axes."""
        fixed = self._asdict()
        del fixed["params"], fixed["env"]
        return fixed | {f"param_{n}": v for n, v in self.params} | {f"env_{n}": v for n, v in self.env}

    def label(self) -> str:
        counts = [(n, v) for n, v in (("threads", self.threads), ("ranks", self.ranks)) if v != 1]
        settings = [f"{n}={v}" for n, v in (("size", self.size), *counts, *self.params, *self.env)]
        words = [f"{self.kernel}/{self.variant}", self.device, self.toolchain, self.target, self.flags]
        return " ".join(filter(None, [*words, *settings]))


@dataclass(frozen=True)
class Batch:
    """Each of `points` gets a row. The baseline is measured too, but has a row only if among them."""

    points: tuple[Point, ...]
    baseline: Point | None
    is_trial: bool = False  # always measured, and its rows are not stored
    measure: MeasureSettings | None = None  # for a trial: in place of the run's
    build_only: bool = False  # for a trial: each point comes back `skipped`, with its code hash

    @property
    def device(self) -> str:
        return self.points[0].device

    @property
    def members(self) -> tuple[Point, ...]:
        """Everything that is measured, the baseline first."""
        return tuple(dict.fromkeys(filter(None, (self.baseline, *self.points))))
