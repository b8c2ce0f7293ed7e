"""The run and the points that a command's arguments select."""

import argparse
from dataclasses import dataclass

import xarray as xr

from analysis.commands.arguments import add_json_argument, add_owner_arguments, add_store_argument
from analysis.loading import open_points
from analysis.output import say, warn
from analysis.runs import Owner, describe, find_run, newer_unfinished_run
from orchestrator.errors import ConfigError
from orchestrator.store.runs import RunInfo


@dataclass(frozen=True)
class Selection:
    run: RunInfo
    dataset: xr.Dataset  # After --where.


def add_run_arguments(parser: argparse.ArgumentParser, *, json: bool = True) -> None:
    """Adds STORE, SWEEP, --user, --tag and --where, and --json unless the command only writes a file."""
    add_store_argument(parser)
    parser.add_argument("sweep", metavar="SWEEP", help="name/run, or a name: its newest finished run")
    add_owner_arguments(parser)
    parser.add_argument(
        "--where",
        metavar="EXPR",
        action="append",
        default=[],
        help="only points for which this holds, such as \"size >= 1024 and '-O3' in flags\"",
    )
    parser.set_defaults(json=False)
    if json:
        add_json_argument(parser)


def tell(args: argparse.Namespace, text: str) -> None:
    """Prints a line for the reader, off the standard output when that is JSON."""
    (warn if args.json else say)(text)


def announce_run(args: argparse.Namespace) -> RunInfo:
    """Finds the run that the arguments name, and says which it is."""
    run = find_run(args.store, args.sweep, Owner(args.user, args.tag))
    tell(args, f"Run {describe(run)}")
    if newer := passed_over(args, run):
        tell(args, f"A newer run has not finished: {describe(newer)}")
    return run


def names_a_run(sweep: str) -> bool:
    return "/" in sweep.strip("/")


def passed_over(args: argparse.Namespace, run: RunInfo) -> RunInfo | None:
    return None if names_a_run(args.sweep) else newer_unfinished_run(run, Owner(args.user, args.tag))


def read_selection(args: argparse.Namespace) -> Selection:
    """Opens the run that the arguments name, and says which it is. There is at least one point."""
    run = announce_run(args)
    dataset = open_points(run, args.where)
    require_points(dataset, args.where)
    return Selection(run, dataset)


def require_points(dataset: xr.Dataset, where: list[str]) -> None:
    if dataset.sizes["point"] == 0:
        wanted = " and ".join(f"`{condition}`" for condition in where)
        raise ConfigError(f"No point meets {wanted}." if wanted else "This run has no points yet.")
