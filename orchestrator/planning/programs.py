"""The manifest keys of an existing program."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from orchestrator.planning.work import Work


@dataclass(frozen=True)
class TimeSpec(Work):
    regex: str = ""
    unit: str = "s"


@dataclass(frozen=True)
class ProgramKeys:
    build: tuple[str, ...] = ()
    clean: tuple[str, ...] = ()
    run: tuple[str, ...] = ()
    stdin: str | None = None
    time: TimeSpec | None = None
    regions: Mapping[str, TimeSpec] = field(default_factory=dict)
    expect: str | None = None

    def __post_init__(self) -> None:
        pass

    def program_texts(self) -> tuple[str, ...]:
        """Everything that may hold placeholders."""
        return (*self.build, *self.clean, *self.run, self.stdin or "")
