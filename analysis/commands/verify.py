"""`verify`: reads every file of every run, and names those that are damaged."""

import argparse
from collections import Counter
from collections.abc import Iterator

from analysis.commands.arguments import add_json_argument, add_store_argument
from analysis.output import print_json, say, tally
from analysis.runs import StorePath, full_name, named_run, order_of, require_sweep, sweep_names
from orchestrator.errors import RunError
from orchestrator.statistics.formatting import counted
from orchestrator.store.location import locate
from orchestrator.store.runs import blaming_run, newest_runs
from orchestrator.store.verifying import Integrity, verify


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_store_argument(parser)
    parser.add_argument("sweep", metavar="SWEEP", nargs="?", help="only this sweep's runs, or name/run")
    add_json_argument(parser)


def run(args: argparse.Namespace) -> int:
    sweep, _, run_name = (args.sweep or "").strip("/").partition("/")
    sweeps = [require_sweep(args.store, sweep)] if sweep else sweep_names(args.store)
    found = {}
    for name, integrity in (each for sweep in sweeps for each in _verified(args.store, sweep, run_name)):
        found[name] = integrity
        if integrity.reason and not args.json:
            say(f"{integrity.state}: {_named(name, integrity.reason)}")
    counts = Counter(integrity.state for integrity in found.values())
    failed = not all(integrity.is_sound for integrity in found.values())
    if args.json:
        runs = [{"run": name, **vars(integrity)} for name, integrity in found.items()]
        print_json({"failed": failed, "counts": counts, "runs": runs})
    else:
        say(f"{counted(len(found), 'run')} in {locate(args.store).url}: {tally(counts) or 'none'}")
    return int(failed)


def _verified(store: StorePath, sweep: str, run_name: str) -> Iterator[tuple[str, Integrity]]:
    location = locate(store)
    try:
        with blaming_run(f"{location.url}/{sweep}"):
            order = order_of(store, sweep)
    except RunError as error:
        yield sweep, Integrity("unreadable", str(error))
        return
    runs = [named_run(location, sweep, run_name)] if run_name else newest_runs(location, sweep, order)
    yield from ((full_name(each), verify(each)) for each in runs if each)


def _named(name: str, reason: str) -> str:
    return reason if name in reason else f"{name}. {reason}"
