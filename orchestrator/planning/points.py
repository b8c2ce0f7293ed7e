"""Points, and the batches in which they are measured."""

from dataclasses import dataclass
from typing import NamedTuple

from orchestrator.digest import digest
from orchestrator.planning.validation import Scalar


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
    """Each of `points` gets a row. The baseline is measured with them, and gets a row only if it is among them."""

    points: tuple[Point, ...]
    baseline: Point | None

    @property
    def device(self) -> str:
        return self.points[0].device

    @property
    def members(self) -> tuple[Point, ...]:
        """Everything that is measured, the baseline first."""
        return tuple(dict.fromkeys(filter(None, (self.baseline, *self.points))))
