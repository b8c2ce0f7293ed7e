"""Matches a user's regex in a child. In a worker's thread, one that backtracks could never be stopped."""

import os
import re
import resource
from array import array
from collections.abc import Sequence
from itertools import chain, islice

from orchestrator.errors import PointError
from orchestrator.model.limits import cpu_limit
from orchestrator.processes.service import Service, ServicePool
from orchestrator.processes.supervisor import Supervisor

_SECONDS, _SECONDS_PER_CHARACTER = 1, 1 / (1 << 20)
_BYTES, _BYTES_PER_CHARACTER = 200 << 20, 128
_WALL_PER_CPU_SECOND = 30  # A second limit, since `re` does not look for signals in all of its loops.


class Matcher:
    def spans(self, pattern: re.Pattern[str], text: str, most: int) -> Sequence[int]:
        """For each of the first matches, the start and end of the whole and of each group, all in a row."""
        matches = islice(pattern.finditer(text), most)
        return array("i", chain.from_iterable(chain.from_iterable(match.regs for match in matches)))


class LimitedMatcher(Matcher):
    """The child's side."""

    def spans(self, pattern: re.Pattern[str], text: str, most: int) -> Sequence[int]:
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        wanted = _BYTES + _BYTES_PER_CHARACTER * len(text)
        resource.setrlimit(resource.RLIMIT_DATA, (wanted if hard < 0 else min(wanted, hard), hard))
        try:
            with cpu_limit(_seconds_for(text), _too_costly(pattern, f"{_seconds_for(text):.0f} s")):
                return super().spans(pattern, text, most)
        except MemoryError:
            raise _too_costly(pattern, f"{wanted >> 20} MiB") from None


class ChildMatcher(Matcher):
    """The worker's side, for many threads. Its children are kept, and end with the supervisor."""

    def __init__(self, supervisor: Supervisor) -> None:
        target = f"{__name__}:{LimitedMatcher.__name__}"
        self._children = ServicePool(lambda: Service(supervisor, target, os.environ))

    def spans(self, pattern: re.Pattern[str], text: str, most: int) -> Sequence[int]:
        seconds = _seconds_for(text)
        with self._children.borrowed() as child:
            try:
                found: Sequence[int] = child.call(
                    "spans", pattern, text, most, timeout=seconds * _WALL_PER_CPU_SECOND
                )
            except PointError as error:
                child.stop()  # It may hold much memory. The next call starts another.
                if error.status == "timeout" and not isinstance(error, _CostlyRegexError):
                    raise _too_costly(pattern, f"{seconds:.0f} s") from None
                raise
        return found


class _CostlyRegexError(PointError):
    """A regex went past its limit of time or memory."""


def _seconds_for(text: str) -> float:
    return _SECONDS + _SECONDS_PER_CHARACTER * len(text)


def _too_costly(pattern: re.Pattern[str], limit: str) -> PointError:
    return _CostlyRegexError(
        "timeout",
        f"the program ended, but the regex '{pattern.pattern}' went past its limit of {limit} on the output. "
        r"Begin it with fixed text, and put no repeat inside another, as (\w+\s*)+ does",
    )
