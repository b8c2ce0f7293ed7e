"""The arguments that commands share, and the run that they select."""

import argparse
from dataclasses import dataclass

import xarray as xr

from analysis.finding import Owner, describe, find_run
from analysis.loading import open_points
from analysis.output import say, warn
from orchestrator.errors import ConfigError
from orchestrator.store.runs import RunInfo


@dataclass(frozen=True)
class Selection:
    run: RunInfo
    dataset: xr.Dataset  # After --where.


def add_run_arguments(parser: argparse.ArgumentParser, *, json: bool = True) -> None:
    """STORE SWEEP --user --tag --where, and --json unless the command only writes a file."""
    parser.add_argument("store", metavar="STORE", help="a folder or an s3:// URL")
    parser.add_argument("sweep", metavar="SWEEP", help="name/run, or a name: its newest finished run")
    parser.add_argument("--user", help="only this user's runs")
    parser.add_argument("--tag", help="only runs with this tag")
    parser.add_argument(
        "--where",
        metavar="EXPR",
        action="append",
        default=[],
        help="only points for which this holds, such as \"size >= 1024 and '-O3' in flags\"",
    )
    parser.set_defaults(json=False)
    if json:
        parser.add_argument("--json", action="store_true", help="print JSON")


def tell(args: argparse.Namespace, text: str) -> None:
    """A line for the reader, kept off the standard output when that is JSON."""
    (warn if args.json else say)(text)


def read_selection(args: argparse.Namespace) -> Selection:
    """Opens the run that the arguments name, and says which it is. There is at least one point."""
    run = find_run(args.store, args.sweep, Owner(args.user, args.tag))
    tell(args, f"Run {describe(run)}")
    dataset = open_points(run, args.where)
    if dataset.sizes["point"] == 0:
        wanted = " and ".join(f"`{condition}`" for condition in args.where)
        raise ConfigError(
            f"No point of this run meets {wanted}." if wanted else "This run has no points yet."
        )
    return Selection(run, dataset)
