"""One line of the report."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    name: str
    state: Literal["ok", "missing", "risk", "unknown"]
    detail: str
    remedy: str = ""
