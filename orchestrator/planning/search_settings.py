"""The `search` settings."""

from dataclasses import dataclass
from typing import Literal

from orchestrator.model.durations import seconds_in
from orchestrator.model.validation import require, scalar

MAX_BUDGET_POINTS = 100_000

SearchKind = Literal["tpe", "random"]


@dataclass(frozen=True)
class SearchSettings:
    """How a search chooses its points, and how many. docs/search.md explains each."""

    kind: SearchKind = "tpe"
    budget: str = "100"
    seed: int = 0
    per: tuple[str, ...] = ()
    over: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        forms = "a number of points, such as 200, or a time, such as 90s, 10m or 2h"
        require(self.points or self.seconds, "budget", f"expected {forms}; got '{self.budget}'")
        require(self.points <= MAX_BUDGET_POINTS, "budget", f"the limit is {MAX_BUDGET_POINTS:,} points")
        require(self.seed >= 0, "seed", "cannot be negative")

    @property
    def points(self) -> int:
        """The budget in points; 0 if it is a time."""
        count = scalar(self.budget)
        return int(count) if not isinstance(count, str) and count > 0 and count % 1 == 0 else 0

    @property
    def seconds(self) -> float:
        """The budget in seconds; 0 if it is in points."""
        return seconds_in(self.budget)
