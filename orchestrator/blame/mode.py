"""`blame=true`, as the driver sees it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from orchestrator.driver.mode import Mode

if TYPE_CHECKING:
    from orchestrator.driver.session import Session


class BlameMode(Mode):
    def run(self, session: "Session") -> Sequence[str]:
        from orchestrator.blame.run import run_blame

        return run_blame(session)
