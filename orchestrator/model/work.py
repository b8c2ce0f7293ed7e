"""How much work one call does, from which its rates follow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from orchestrator.errors import ConfigError
from orchestrator.model.expressions import evaluate


@dataclass(frozen=True)
class Items:
    count: str
    unit: str = "item"


@dataclass(frozen=True)
class Work:
    """The manifest's expressions for the work."""

    flops: str | None = None
    bytes: str | None = None
    items: Items | None = None

    def amounts(self) -> list[str | None]:
        return [self.flops, self.bytes, self.items.count if self.items else None]


@dataclass(frozen=True)
class Amounts:
    """Their values at one point."""

    flops: float | None
    bytes: float | None
    items: float | None
    item_unit: str


def amounts_at(most_specific_first: Sequence[Work], names: Mapping[str, Any]) -> Amounts:
    def first(key: str) -> Any:
        return next(filter(None, (getattr(work, key) for work in most_specific_first)), None)

    def amount(text: str | None) -> float | None:
        value = None if text is None else evaluate(text, names)
        if not isinstance(value, int | float | None):
            raise ConfigError(f"'{text}' is {value!r}, not a number")
        return value

    items = first("items")
    count, unit = (items.count, items.unit) if items else (None, "")
    return Amounts(amount(first("flops")), amount(first("bytes")), amount(count), unit)
