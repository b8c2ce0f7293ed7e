"""The plain sweep, as the driver sees it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from orchestrator.driver.mode import Mode

if TYPE_CHECKING:
    from orchestrator.driver.session import Session


class SweepMode(Mode):
    """Measures the plan's batches. There are none if another mode chooses the points."""

    adds_batches = False

    def describe(self) -> Sequence[str]:
        from orchestrator.sweep.description import describe

        return describe(self.plan) if self.plan.batches else ()

    def run(self, session: "Session") -> Sequence[str]:
        session.measure(self.plan.batches)
        return ()
