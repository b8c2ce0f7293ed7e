"""Points, and the batches in which they are measured."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple, Self

from orchestrator.digest import digest, digest_bytes
from orchestrator.model.rows import Axes
from orchestrator.model.settings import MeasureSettings
from orchestrator.model.text import axis_text
from orchestrator.model.validation import Scalar

# The points that share these fields are a family, to which the same axes apply.
FAMILY = ("kernel", "variant", "device", "toolchain")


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

    @classmethod
    def from_coordinates(cls, values: Mapping[str, Any]) -> Self:
        """The point that has these `coordinates`. Other names are ignored, and a whole number is an int."""

        def named(prefix: str) -> list[tuple[str, Any]]:
            own = (name for name in sorted(values) if name.startswith(prefix) and axis_text(values[name]))
            return [(name.removeprefix(prefix), values[name]) for name in own]

        params = tuple(
            (n, int(v) if isinstance(v, float) and v.is_integer() else v) for n, v in named("param_")
        )
        fixed = {name: values[name] for name in cls._fields if name in values}
        return cls(**fixed, params=params, env=tuple(named("env_")))

    @property
    def id(self) -> str:
        """The row's `point_id`. Stores hold it, so the same coordinates must give the same one for ever."""
        if self.variant and self.device and self.toolchain:
            return digest(self)
        # Only an import lacks one of those, and released stores name its points by the axes that they have.
        texts = {axis: axis_text(value) for axis, value in self.coordinates().items()}
        order = dict.fromkeys([*Axes.__struct_fields__, *sorted(texts)])
        return digest_bytes(repr([(axis, texts[axis]) for axis in order if texts.get(axis)]).encode())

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


def apart_from(*names: str) -> Callable[[Point], Hashable]:
    """A key that is equal for points that differ only in these fields."""
    others = list(Point._fields)
    for name in names:
        others.remove(name)
    return attrgetter(*others)


@dataclass(frozen=True)
class Batch:
    """Each of `points` gets a row. The baseline is measured too, but has a row only if among them."""

    points: tuple[Point, ...]
    baseline: Point | None
    is_trial: bool = False  # always measured, and its rows are not stored
    measure: MeasureSettings | None = None  # for a trial: in place of the run's
    build_only: bool = False  # for a trial: each point comes back `skipped`, with its code hash

    @property
    def device(self) -> str:
        return self.points[0].device

    @property
    def members(self) -> tuple[Point, ...]:
        """Everything that is measured, the baseline first."""
        return tuple(dict.fromkeys(filter(None, (self.baseline, *self.points))))
