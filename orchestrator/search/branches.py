"""A slice as a grid of positions, which can be sampled and walked without listing its points."""

import math
import random
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from orchestrator.model.points import Point
from orchestrator.planning.space import Slice, with_toggles

Position = tuple[int, ...]  # an index on each axis that varies, then 0 or 1 for each toggle


class Branch:
    def __init__(self, part: Slice) -> None:
        self.part = part
        self._options = {axis: _in_order(values) for axis, values in part.axes.items() if len(values) > 1}
        self.lengths = [*map(len, self._options.values()), *(2 for _ in part.toggles)]
        self.is_ordered = [*map(_is_ordered, self._options.values()), *(False for _ in part.toggles)]

    def point(self, position: Position) -> Point:
        indices, switches = position[: len(self._options)], position[len(self._options) :]
        point = self.part.point(
            {axis: values[i] for (axis, values), i in zip(self._options.items(), indices, strict=True)}
        )
        toggles = tuple(toggle for toggle, is_on in zip(self.part.toggles, switches, strict=True) if is_on)
        return point._replace(flags=with_toggles(point.flags, toggles))

    def position_of(self, coordinates: dict[str, Any]) -> Position | None:
        """Where a point lies, going by the axes that vary. None if a value is not in this branch."""
        for flags, switches in self._readings(coordinates["flags"]):
            values = coordinates | {"flags": flags}
            indices = [known.get(values.get(axis), -1) for axis, known in self._indices.items()]
            if -1 not in indices:
                return (*indices, *switches)
        return None

    def random_position(self, rng: random.Random) -> Position:
        return tuple(map(rng.randrange, self.lengths))

    def near(self, position: Position, steps: int, rng: random.Random) -> Position:
        moved = list(position)
        for axis in rng.choices(range(len(moved)), k=steps):
            index, length = moved[axis], self.lengths[axis]
            if self.is_ordered[axis]:
                moved[axis] = rng.choice([i for i in (index - 1, index + 1) if 0 <= i < length])
            else:
                moved[axis] = (index + rng.randrange(1, length)) % length
        return tuple(moved)

    def walk(self, rng: random.Random) -> Iterator[Position]:
        """Every position once, in a scattered order."""
        count = self.part.point_count
        start, stride = rng.randrange(count), rng.randrange(count)
        while math.gcd(stride, count) != 1:
            stride += 1
        for step in range(count):
            rest, position = (start + step * stride) % count, []
            for length in self.lengths:
                rest, index = divmod(rest, length)
                position.append(index)
            yield tuple(position)

    @cached_property
    def _indices(self) -> dict[str, dict[Any, int]]:
        """Each value's index, also by its text, which is how the store keeps an axis that has any text."""
        return {
            axis: {key: index for index, value in enumerate(values) for key in (value, str(value))}
            for axis, values in self._options.items()
        }

    def _readings(self, text: str) -> Iterator[tuple[str, list[int]]]:
        """The ways in which this text is one of the flag sets and some toggles."""
        toggles = "".join(f"({re.escape(_spaced(toggle))})?" for toggle in self.part.toggles)
        for flags in self.part.axes["flags"]:
            if found := re.fullmatch(re.escape(_spaced(flags)) + toggles, _spaced(text)):
                yield flags, [int(bool(group)) for group in found.groups()]


def _is_ordered(values: tuple[Any, ...]) -> bool:
    return len(values) > 2 and not any(isinstance(value, str) for value in values)


def _in_order(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(sorted(values)) if _is_ordered(values) else values


def _spaced(flags: str) -> str:
    return flags and f" {flags}"
