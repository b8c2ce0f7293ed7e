"""How much work one call does, from which its rates follow."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Items:
    count: str
    unit: str = "item"


@dataclass(frozen=True)
class Work:
    """Each is an expression."""

    flops: str | None = None
    bytes: str | None = None
    items: Items | None = None
