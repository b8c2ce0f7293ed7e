"""`where` rules. A rule that names an axis which a point lacks does not apply to that point."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from orchestrator.errors import ConfigError, suggest
from orchestrator.planning.expressions import expression
from orchestrator.planning.manifest import RESERVED_NAMES
from orchestrator.planning.points import Point
from orchestrator.planning.space import Slice
from orchestrator.planning.validation import BadValueError, require
from orchestrator.store.schema import NAMED_PREFIXES, short_name


class Rules:
    def __init__(self, texts: Sequence[str], slices: Sequence[Slice]) -> None:
        try:
            self._rules = [expression(text) for text in texts]
        except ConfigError as error:
            raise BadValueError(("sweep", "where"), str(error)) from None
        self.excluded: Counter[str] = Counter()  # by the first rule that a point broke
        named = {axis for part in slices for axis in part.axes if axis.startswith(NAMED_PREFIXES)}
        known = {*RESERVED_NAMES, *named, *map(short_name, named)}
        used = {name for rule in self._rules for name in rule.names}
        for rule in self._rules:
            for name in sorted(set(rule.names) - known):
                require(False, "sweep.where", f"'{rule.text}': unknown name '{name}'. {suggest(name, known)}")
        self._uses_prefixes = bool(used & named)

    def allow(self, point: Point) -> bool:
        if not self._rules:
            return True
        names: dict[str, Any] = point.coordinates() if self._uses_prefixes else point._asdict()
        names.update(point.env + point.params)
        for rule in self._rules:
            try:
                if all(name in names for name in rule.names) and not rule(names):
                    self.excluded[rule.text] += 1
                    return False
            except ConfigError as error:
                raise BadValueError(("sweep", "where"), str(error)) from None
        return True
