"""From the names that a user gives to runs, without opening their data."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import TypeVar

from orchestrator.errors import ConfigError, DamagedRunError, RunError, StoreWarning, suggest
from orchestrator.store.location import Location, locate
from orchestrator.store.names import RunOrder, owner_mark
from orchestrator.store.runs import (
    RunInfo,
    blaming_run,
    current_user,
    list_sweeps,
    newest_runs,
    read_run,
    run_order,
)
from orchestrator.store.schema import FORMAT_VERSION, composed_name

T = TypeVar("T")
StorePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Owner:
    """Whose runs count. None stands for any."""

    user: str | None = None
    tag: str | None = None

    def owns(self, run: RunInfo) -> bool:
        """Also true for a run that may be the owner's, and can no longer say."""
        if run.problem and not run.attributes:
            return self.tag is None or any(
                owner_mark(user, self.tag) in run.name for user in self._users(run)
            )
        return all(getattr(run.record, key) == value for key, value in self._wanted().items())

    def __str__(self) -> str:
        return " and ".join(f"{key} '{value}'" for key, value in self._wanted().items())

    def _users(self, run: RunInfo) -> set[str]:
        if self.user is not None:
            return {self.user}
        return {current_user(), *(other.record.user for other in newest_runs(locate(run.store), run.sweep))}

    def _wanted(self) -> dict[str, str]:
        return {key: value for key, value in vars(self).items() if value is not None}


ANYONE = Owner()


def is_readable(run: RunInfo) -> bool:
    return not run.problem and run.record.format_version <= FORMAT_VERSION


def leave_out(error: RunError) -> None:
    warnings.warn(f"{error} It is left out.", StoreWarning, stacklevel=2)


def each_readable(runs: Iterable[RunInfo], read: Callable[[RunInfo], T]) -> Iterator[tuple[RunInfo, T]]:
    """What `read` makes of each run. One that is damaged, forbidden or gone is left out, by name."""
    for run in runs:
        try:
            yield run, read(run)
        except RunError as error:
            leave_out(error)


def full_name(run: RunInfo) -> str:
    return f"{run.sweep}/{run.name}"


def describe(run: RunInfo) -> str:
    tag = f", tag {run.record.tag}" if run.record.tag else ""
    return f"{full_name(run)} ({run.state}, by {run.record.user}{tag})"


def sweep_names(store: StorePath) -> list[str]:
    location = locate(store)
    names = list_sweeps(location)
    if not names:
        raise ConfigError(f"There is no store at {location.url}, or it is empty.")
    return names


def readable_sweeps(store: StorePath) -> list[str]:
    """The store's sweeps. One whose folder is closed to this user is left out, by name."""
    location, names = locate(store), []
    for name in sweep_names(store):
        try:
            with blaming_run(f"{location.url}/{name}"):
                location.folders(name)
            names.append(name)
        except RunError as error:
            leave_out(error)
    return names


def require_sweep(store: StorePath, sweep: str) -> str:
    names = sweep_names(store)
    if sweep not in names and (sweep := composed_name(sweep)) not in names:
        raise ConfigError(f"{locate(store).url} has no sweep '{sweep}'. {suggest(sweep, names)}")
    return sweep


def order_of(store: StorePath, sweep: str) -> RunOrder:
    """The order of a sweep's runs, with a warning if their dates belie it."""
    order = run_order(locate(store), sweep)
    if warning := order.warning():
        warnings.warn(warning, StoreWarning, stacklevel=2)
    return order


def runs_of(store: StorePath, sweep: str, owner: Owner = ANYONE) -> Iterator[RunInfo]:
    """The owner's runs of a sweep, newest first. Those that this user may not read are left out, by name."""
    order = order_of(store, require_sweep(store, sweep))
    return filter(_is_permitted, filter(owner.owns, newest_runs(locate(store), sweep, order)))


def _is_permitted(run: RunInfo) -> bool:
    if run.problem and run.state == "unreadable":
        leave_out(run.problem)
        return False
    return True


def find_run(store: StorePath, sweep: str, owner: Owner = ANYONE) -> RunInfo:
    """The run that a user means.

    `sweep` is `name/run`, or a name: its newest finished run, else the live one, else the newest.
    """
    name, _, run_name = sweep.strip("/").partition("/")
    name = name if name.isascii() else require_sweep(store, name)
    runs = runs_of(store, name, owner)
    run = named_run(locate(store), name, run_name) if run_name else current_run(runs)
    if run is None or not owner.owns(run):
        raise ConfigError(f"'{sweep}' has no run{f' with {owner}' if str(owner) else ''}. `list` shows all.")
    if isinstance(run.problem, DamagedRunError) and not run_name:
        raise DamagedRunError(f"{run.problem} No older run stands in for it: name one, or delete this one.")
    run.check_format()
    return run


def earlier_runs(run: RunInfo, user: str | None = None) -> Iterator[RunInfo]:
    """The finished runs of its sweep that started before this one, newest first.

    Those whose metadata is damaged are among them, for the caller to refuse or to leave out by name.
    """
    location, order = locate(run.store), order_of(run.store, run.sweep)
    names = (name for name in reversed(order.names) if order.place(name) < order.place(run.name))
    runs = filter(None, (read_run(location, run.sweep, name) for name in names))
    for other in filter(_is_permitted, filter(Owner(user).owns, runs)):
        if other.problem or (is_readable(other) and other.state == "finished"):
            yield other


def newer_unfinished_run(run: RunInfo, owner: Owner) -> RunInfo | None:
    """The owner's newest run, if it came after this one and is not known to have finished."""
    order, newest = order_of(run.store, run.sweep), next(runs_of(run.store, run.sweep, owner), run)
    is_newer = order.place(newest.name) > order.place(run.name)
    return newest if is_newer and is_readable(newest) and newest.state != "finished" else None


def has_unreadable_successor(run: RunInfo, owner: Owner) -> bool:
    """Whether a newer run, which may be the owner's, is closed to this user."""
    newer = takewhile(lambda other: other.name != run.name, newest_runs(locate(run.store), run.sweep))
    return any(other.problem and owner.owns(other) for other in newer)


def find_other_run(run: RunInfo, name: str, user: str | None = None) -> RunInfo | None:
    """The run to set this one against.

    `name` is `previous` (None if there is none), a sweep, `sweep/run`, or a tag or run of this sweep.
    """
    if name == "previous":
        previous = next(earlier_runs(run, user), None)
        if previous:
            previous.check_format()
        return previous
    other = current_run(runs_of(run.store, run.sweep, Owner(user, tag=name)))
    if other is None:
        names_sweep = name.partition("/")[0] in sweep_names(run.store)
        other = find_run(run.store, name if names_sweep else f"{run.sweep}/{name}")
    other.check_format()
    if other.url == run.url:
        raise ConfigError(f"'{name}' is the run {full_name(run)} itself. Name another, or `previous`.")
    return other


def current_run(runs: Iterator[RunInfo]) -> RunInfo | None:
    unfinished = []
    for run in runs:
        # An older run must not quietly stand in for one that is damaged, or in a newer format.
        if not is_readable(run) or run.state == "finished":
            return run
        unfinished.append(run)
    return min(unfinished, key=lambda run: run.state != "live", default=None)


def named_run(location: Location, sweep: str, start: str) -> RunInfo | None:
    """The run whose name starts so, if no other shares that start."""
    names = location.folders(sweep)
    matches = [name for name in names if name.startswith(start)]
    if len(matches) != 1:
        problem = f"{len(matches)} runs that start with" if matches else "no run"
        raise ConfigError(f"'{sweep}' has {problem} '{start}'. Newest: {', '.join((matches or names)[-3:])}")
    return read_run(location, sweep, matches[0])
