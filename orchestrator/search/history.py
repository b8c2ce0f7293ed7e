"""What earlier runs of the same search tried, spent and found."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from orchestrator.driver.earlier import EarlierRuns
from orchestrator.model.findings import ProblemFinding
from orchestrator.planning.plan import Plan
from orchestrator.planning.search_settings import SearchSettings
from orchestrator.store.schema import AXES


class History:
    def __init__(self, earlier: EarlierRuns, settings: SearchSettings) -> None:
        self._searches = [(run, search) for run in earlier.runs if (search := run.info.record.search)]
        self._own = [
            (run, search)
            for run, search in self._searches
            if (search.kind, search.seed) == (settings.kind, settings.seed)
        ]

    @property
    def seconds(self) -> float:
        return self._own[0][1].seconds if self._own else 0.0

    def rows(self, plan: Plan) -> Iterator[dict[str, Any]]:
        """Each one's axes, `point_id` and `status`: the newest run's first, in the order of measuring."""
        axes = [axis for axis in AXES if axis != "region"]
        names = [*axes, *plan.named_axes(), "point_id", "status"]
        for run, _ in self._own:
            with suppress(KeyError):  # It lacks an axis that the sweep has gained.
                columns = [run.column(name).tolist() for name in names]
                yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))

    def finding(self, mark: str) -> ProblemFinding | None:
        """What came of a final between the very same results."""
        findings = (finding for _, search in self._searches for finding in search.problems)
        return next((finding for finding in findings if finding.mark == mark), None)
