"""`best`: the fastest correct configuration for each problem, with those tied with it."""

import argparse

import pandas as pd

from analysis.commands.arguments import names
from analysis.commands.common import add_run_arguments, read_selection
from analysis.commands.listing import Cells, add_limit_argument, print_points, ratio_cell, time_cell
from analysis.comparing.finals import with_finals
from analysis.comparing.problems import problem_axes
from analysis.comparing.ranking import winners
from analysis.comparing.ratios import COLUMNS
from analysis.loading import open_points
from analysis.output import print_json, say
from analysis.points import (
    PROBLEM_AXES,
    PointValues,
    coordinates,
    in_sweep_order,
    resolve_axes,
    rows_of,
    to_frame,
)
from analysis.runs import full_name
from orchestrator.errors import ConfigError, OrchestratorError
from orchestrator.statistics.formatting import counted
from orchestrator.statistics.verdicts import DRIFT

_FIELDS = ("time", "time_lo", "time_hi", "checked_against")
_TIE_FIELDS = (*_FIELDS, "ratio", "ratio_lo", "ratio_hi", "pairing", "different_hardware")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    text = "also choose separately for each value of these, beside the axes that make the problem"
    parser.add_argument("--per", metavar="AXES", type=names, default=[], help=text)
    text = "choose among the values of these, although they would make different problems"
    parser.add_argument("--over", metavar="AXES", type=names, default=[], help=text)
    add_limit_argument(parser)


def run(args: argparse.Namespace) -> int:
    selection = read_selection(args)
    attributes = selection.run.record
    frame = with_finals(to_frame(selection.dataset, COLUMNS), attributes)
    if not (frame["status"] == "ok").any():
        raise OrchestratorError("No point is `ok`, so none is best. `show` gives the causes.")
    over = resolve_axes(args.over, frame.columns)
    if fixed := [axis for axis in over if axis in PROBLEM_AXES]:
        raise ConfigError(
            f"--over cannot take {fixed[0]}: each {fixed[0]} always has a best point of its own."
        )
    whole = to_frame(open_points(selection.run), []) if args.where else frame
    implied = [axis for axis in problem_axes(whole, attributes) if axis not in over]
    per = resolve_axes([*implied, *args.per], frame.columns)
    others = [axis for axis in frame.columns if axis not in per]
    table = winners(in_sweep_order(frame, attributes, last=others), per, attributes)
    if args.json:
        groups = [_group(rows) for _, rows in table.groupby("group")]
        print_json({"run": full_name(selection.run), "best": groups[: args.limit]})
        return 0
    cells: Cells = {
        "rank": lambda row: row["rank"],
        "time": time_cell,
        "ratio to best": lambda row: ratio_cell(row) if row["rank"] == "tied" else "",
        "note": _note,
    }
    print_points(table, cells, args.limit)
    say(f"\nA tie is not shown to be slower than the best or, with no interval, is within {DRIFT:.0%} of it.")
    if (table["time"] < table["baseline_time"]).any():
        say("Paired ratios decide the rank, and the same code has one place. So the best can show more time.")
    if left_out := int((frame["status"] != "ok").sum()):
        say(f"Left out: {counted(left_out, 'point')} that failed or did not run.")
    return 0


def _group(rows: pd.DataFrame) -> dict[str, object]:
    best, *tied = rows_of(rows)
    ties = [coordinates(row) | {name: row[name] for name in _TIE_FIELDS} for row in tied]
    return coordinates(best) | {name: best[name] for name in _FIELDS} | {"tied": ties}


def _note(row: PointValues) -> str:
    marks = {
        "unpaired": row["rank"] == "tied" and row["pairing"] == "unpaired",
        "different hardware": row["different_hardware"],
        "from the search's final": row["final"],
        "unchecked": row["checked_against"] == "unchecked",
    }
    return ", ".join(mark for mark, applies in marks.items() if applies)
