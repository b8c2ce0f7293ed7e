"""From the names that a user gives to runs, without opening their data."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from orchestrator.errors import ConfigError, suggest
from orchestrator.store.location import Location, locate
from orchestrator.store.runs import RunInfo, list_sweeps, newest_runs, read_run
from orchestrator.store.schema import FORMAT_VERSION

StorePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Owner:
    """Whose runs count. None stands for any."""

    user: str | None = None
    tag: str | None = None

    def owns(self, run: RunInfo) -> bool:
        return all(getattr(run.record, key) == value for key, value in self._wanted().items())

    def __str__(self) -> str:
        return " and ".join(f"{key} '{value}'" for key, value in self._wanted().items())

    def _wanted(self) -> dict[str, str]:
        return {key: value for key, value in vars(self).items() if value is not None}


ANYONE = Owner()


def is_readable(run: RunInfo) -> bool:
    return run.record.format_version <= FORMAT_VERSION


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


def require_sweep(store: StorePath, sweep: str) -> str:
    names = sweep_names(store)
    if sweep not in names:
        raise ConfigError(f"{locate(store).url} has no sweep '{sweep}'. {suggest(sweep, names)}")
    return sweep


def runs_of(store: StorePath, sweep: str, owner: Owner = ANYONE) -> Iterator[RunInfo]:
    """The owner's runs of a sweep, newest first."""
    return filter(owner.owns, newest_runs(locate(store), require_sweep(store, sweep)))


def find_run(store: StorePath, sweep: str, owner: Owner = ANYONE) -> RunInfo:
    """The run that a user means.

    `sweep` is `name/run`, or a name: its newest finished run, else the live one, else the newest.
    """
    name, _, run_name = sweep.strip("/").partition("/")
    runs = runs_of(store, name, owner)
    run = _named_run(locate(store), name, run_name) if run_name else current_run(runs)
    if run is None or not owner.owns(run):
        raise ConfigError(f"'{sweep}' has no run{f' with {owner}' if str(owner) else ''}. `list` shows all.")
    run.check_format()
    return run


def earlier_runs(run: RunInfo, user: str | None = None) -> Iterator[RunInfo]:
    """The finished runs of its sweep that started before this one, newest first."""
    runs = runs_of(run.store, run.sweep, Owner(user))
    return (
        other for other in runs if other.name < run.name and is_readable(other) and other.state == "finished"
    )


def newer_unfinished_run(run: RunInfo, owner: Owner) -> RunInfo | None:
    newest = next(runs_of(run.store, run.sweep, owner))
    return newest if newest.name > run.name and is_readable(newest) and newest.state != "finished" else None


def find_other_run(run: RunInfo, name: str, user: str | None = None) -> RunInfo | None:
    """The run to set this one against.

    `name` is `previous` (None if there is none), a sweep, `sweep/run`, or a tag or run of this sweep.
    """
    if name == "previous":
        return next(earlier_runs(run, user), None)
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
        # An older run must not quietly stand in for one that this release cannot read.
        if not is_readable(run) or run.state == "finished":
            return run
        unfinished.append(run)
    return min(unfinished, key=lambda run: run.state != "live", default=None)


def _named_run(location: Location, sweep: str, start: str) -> RunInfo | None:
    """The run whose name starts so, if no other shares that start."""
    names = location.folders(sweep)
    matches = [name for name in names if name.startswith(start)]
    if len(matches) != 1:
        problem = f"{len(matches)} runs that start with" if matches else "no run"
        raise ConfigError(f"'{sweep}' has {problem} '{start}'. Newest: {', '.join((matches or names)[-3:])}")
    return read_run(location, sweep, matches[0])
