"""The names of runs, and the order in which a sweep's runs started, even where a clock was wrong."""

import hashlib
import json
import re
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta

from orchestrator.store.location import Location

# Written after a run's first commit, and again as it ends.
COMMIT_MARK = "status/zarr.json"
_DATED = re.compile(r"\d{8}T\d{6}\.\d{6}-")
_FOLLOWS_OTHERS = "-after"  # so that only such runs need be read to put all in order
_CLOCK_TOLERANCE = timedelta(minutes=5)


def new_run_name(started: datetime, user: str, tag: str, follows_others: bool = False) -> str:
    """A name that sorts by start time. The owner's mark lets a resume pass over others' runs unopened."""
    ending = _FOLLOWS_OTHERS if follows_others else ""
    return f"{_stamp(started)}{owner_mark(user, tag)}{secrets.token_hex(2)}{ending}"


def owner_mark(user: str, tag: str) -> str:
    return "-" + hashlib.sha256(json.dumps([user, tag]).encode()).hexdigest()[:6]


def is_run_name(name: str) -> bool:
    return bool(_DATED.match(name))


def _stamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y%m%dT%H%M%S.%f}"


class RunOrder:
    """The order of a sweep's runs: that of their names, unless something shows that a run came sooner.

    A run lists, as `follows`, those that it found in the store although their names sort after its own.
    Failing that, the store's own time for the files places a run that is dated in the future.
    """

    def __init__(self, location: Location, sweep: str, follows: Callable[[str], Iterable[str]]) -> None:
        self._sweep, self._folders = sweep, location.folders(sweep)
        self._followers: dict[str, list[str]] = defaultdict(list)
        for name in self._folders:
            for earlier in follows(name) if name.endswith(_FOLLOWS_OTHERS) else ():
                self._followers[earlier].append(name)
        horizon = _stamp(datetime.now(UTC) + _CLOCK_TOLERANCE)
        self._ahead = [name for name in self._folders if name > horizon and is_run_name(name)]
        written = ((name, location.modified(f"{sweep}/{name}/{COMMIT_MARK}")) for name in self._ahead)
        self._written = {name: _stamp(at) for name, at in written if at and _stamp(at) < horizon}

    @property
    def names(self) -> list[str]:
        """Oldest first."""
        return sorted(self._folders, key=self.place)

    def place(self, name: str) -> str:
        """Text that sorts as the runs started, and compares with the start of a name."""
        written = self._written.get(name, "~")
        # In a copy of the store, the files are newer than the runs that follow.
        return self._place(name, written) if written < self._place(name) else self._place(name)

    def dated_after(self, moment: datetime) -> tuple[str, ...]:
        """The runs that one which starts now must list, to count as newer than all."""
        stamp = _stamp(moment)
        return tuple(name for name in self._folders if self._place(name) > stamp and is_run_name(name))

    def is_in_doubt(self, name: str) -> bool:
        """Whether it is dated in the future, and nothing tells when it really ran."""
        return name in self._ahead and name not in self._written and not self._followers.get(name)

    def warning(self) -> str:
        """What to say about a wrong clock, if anything."""
        if self._ahead:
            more = f", like {len(self._ahead) - 1:,} more" if len(self._ahead) > 1 else ""
            is_placed = not any(map(self.is_in_doubt, self._ahead))
            cure = (
                "Runs count in the order in which they were stored" if is_placed else "The order is in doubt"
            )
            return f"{self._sweep}/{self._ahead[-1]} is dated in the future{more}: a clock is wrong. {cure}."
        newest = max(self._folders, key=self.place, default="")
        passed = [name for name, followers in self._followers.items() if newest in followers]
        return (
            f"{self._sweep}/{newest} counts as the newest run, although {max(passed)} has a later date: "
            "their clocks differed."
            if passed
            else ""
        )

    def _place(self, name: str, *bounds: str) -> str:
        # Just before the first thing that is known to be later. The tilde sorts after any name.
        return " ".join([*sorted([name, *bounds, *self._followers.get(name, ())]), "~"])
