"""One line of the report."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class MachineCheck:
    """One thing that was looked for on this machine, and how it stands."""

    name: str
    state: Literal["ok", "missing", "risk", "unknown"]
    detail: str
    remedy: str = ""
