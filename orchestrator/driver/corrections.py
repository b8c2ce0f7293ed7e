"""What a later measurement of a point changes in the rows that its run already has."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from orchestrator.measuring.rows import NO_BASELINE_TIME
from orchestrator.model.points import Point
from orchestrator.model.results import Result
from orchestrator.statistics.quantities import METRIC_PREFIX
from orchestrator.store.schema import MEASURED

# A time-out says as much about the later measurement, which may have had more rounds, as about the point.
REFUTING = ("wrong", "crashed")
_NO_RATIO = {
    **dict.fromkeys(("ratio", "ratio_lo", "ratio_hi"), math.nan),
    "verdict": "unclear",
    "verdict_note": "",
}


class Failure(NamedTuple):
    status: str
    message: str
    error: float = math.nan


class Corrections:
    """The points that failed when they were measured again."""

    def __init__(self) -> None:
        self.failures: dict[Point, Failure] = {}

    def add(self, point: Point, failure: Failure, results: Iterable[Result]) -> None:
        """Adds the point, and those that ran its code on its input: they only had more luck."""
        self.failures[point] = failure._replace(message=f"when measured again: {failure.message}")
        alike = [r for r in results if r.code_key and r.point.size == point.size]
        codes = {(r.code_key, r.device_name) for r in alike if r.point == point}
        shared = failure._replace(
            message=f"the same code as {point.label()}, which failed: {failure.message}"
        )
        for result in alike:
            if (result.code_key, result.device_name) in codes:
                self.failures.setdefault(result.point, shared)

    def changes(self, result: Result) -> dict[str, Any]:
        """The new values of this result's row, by column.

        A failed row keeps its key, and so hides the same result in older runs. One that loses its pair does
        not, and is never reused.
        """
        if result.status != "ok":
            return {}
        if failure := self.failures.get(result.point):
            metrics = (name for name in result.besides if name.startswith(METRIC_PREFIX))
            unmeasured = dict.fromkeys((*MEASURED, *metrics), math.nan)
            return {**failure._asdict(), **unmeasured, **_NO_RATIO, "code_key": ""}
        if result.baseline in self.failures and not math.isnan(result.ratio):
            message = "; ".join(filter(None, (result.message, NO_BASELINE_TIME)))
            return {**_NO_RATIO, "message": message, "point_key": ""}
        return {}
