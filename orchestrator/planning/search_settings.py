"""The `search` settings."""

import re
from dataclasses import dataclass
from typing import Literal

from orchestrator.model.validation import require, scalar

MAX_BUDGET_POINTS = 100_000

SearchKind = Literal["tpe", "random"]

_DURATION = re.compile(r"(\d+\.?\d*|\.\d+) ?(s|m|min|h)")
_SECONDS_IN = {"s": 1, "m": 60, "min": 60, "h": 3600}


@dataclass(frozen=True)
class SearchSettings:
    """docs/search.md explains each."""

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
        """0 if the budget is a time."""
        count = scalar(self.budget)
        return int(count) if not isinstance(count, str) and count > 0 and count % 1 == 0 else 0

    @property
    def seconds(self) -> float:
        """0 if the budget is in points."""
        duration = _DURATION.fullmatch(self.budget)
        return float(duration[1]) * _SECONDS_IN[duration[2]] if duration else 0.0
