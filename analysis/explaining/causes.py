"""The two sides of a difference, and the form of its explanation."""

import re
from dataclasses import dataclass
from typing import Literal

from analysis.points import PointValues
from orchestrator.model.evidence import Evidence

_LEVEL = re.compile(r"(?<![\w-])-O(?:\d|[sgz]|fast)?\b")


@dataclass(frozen=True)
class Side:
    name: str  # Its values of the compared axes, in backquotes.
    row: PointValues
    command: str
    evidence: Evidence

    def number(self, column: str) -> float:
        return float(self.row[column])

    @property
    def level(self) -> str:
        """The last -O flag of its command, or empty."""
        levels = _LEVEL.findall(self.command or self.row["flags"])
        return str(levels[-1]) if levels else ""

    @property
    def flags(self) -> list[str]:
        return str(self.row["flags"]).split()


@dataclass(frozen=True)
class Cause:
    """One reason for a difference.

    `evidence` was observed. That it is the cause is `inferred`, unless an experiment showed it.
    """

    summary: str
    evidence: tuple[str, ...] = ()
    advice: str = ""
    place: str = ""  # file:line
    source: str = ""
    basis: Literal["measured", "inferred"] = "inferred"
    kind: str = ""  # A stable name for scripts.


def against(what: str, slow: Side, slow_value: object, fast: Side, fast_value: object) -> str:
    return f"{what}: {slow_value} with {slow.name}, {fast_value} with {fast.name}"
