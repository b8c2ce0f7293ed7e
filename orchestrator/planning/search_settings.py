"""The `search` settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SearchSettings:
    kind: str
