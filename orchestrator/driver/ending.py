"""How a run ended."""

from collections.abc import Sequence
from typing import NamedTuple

from orchestrator.model.results import Result

INTERRUPTED = 130


class Ending(NamedTuple):
    """The exit status, and what the run learnt. A dry run or a submission has only the status."""

    status: int
    results: Sequence[Result] = ()
    was_waiting: bool = False  # for its workers, when it ended
    run: str | None = None  # the name of the run that holds the results, which may be an earlier one
