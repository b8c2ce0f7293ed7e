"""`history`: each point across runs, with its steps."""

import argparse
import math
from collections.abc import Iterator, Sequence
from itertools import islice

import pandas as pd

from analysis.commands.arguments import fraction, positive
from analysis.commands.common import add_run_arguments, read_selection
from analysis.commands.listing import Cells, add_limit_argument, print_points, time_cell
from analysis.comparing.ratios import threshold_of
from analysis.gate.history import histories
from analysis.gate.tracks import read_measurements, verified_measurements
from analysis.output import print_json, print_table, say
from analysis.points import PointValues, axes_of, coordinates, disbelief, rows_of
from analysis.runs import each_readable, earlier_runs, full_name
from orchestrator.errors import ConfigError
from orchestrator.statistics.formatting import counted, format_seconds
from orchestrator.store.runs import RunInfo

_BARS = "▁▂▃▄▅▆▇█"
_LEAST_RANGE = math.log(1.3)  # A steady point is drawn flat, rather than as magnified noise.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument("--runs", metavar="N", type=positive, default=30, help="how many runs (default: 30)")
    parser.add_argument("--threshold", type=fraction, help="the least step (default: the run's, 5%%)")
    add_limit_argument(parser)


def run(args: argparse.Namespace) -> int:
    selection = read_selection(args)
    earlier = list(islice(earlier_runs(selection.run, args.user), args.runs - 1))[::-1]
    runs: list[RunInfo] = []

    def measurements() -> Iterator[tuple[RunInfo, pd.DataFrame]]:
        for each, frame in each_readable(earlier, verified_measurements):
            runs.append(each)
            yield each, frame
        runs.append(selection.run)
        yield selection.run, verified_measurements(selection.run)

    threshold = threshold_of(selection.run.record) if args.threshold is None else args.threshold
    points = read_measurements(selection.dataset)
    entries = histories(measurements(), points.index, threshold)
    points = points[axes_of(points.columns)].assign(runs=pd.Series(list(entries.values()), points.index))
    points = points[[any(entry["status"] != "skipped" for entry in each) for each in points["runs"]]]
    if points.empty:
        raise ConfigError("These points were skipped in every run.")
    if args.json:
        followed = [coordinates(row) | {"runs": row["runs"]} for row in rows_of(points, args.limit)]
        print_json({"run": full_name(selection.run), "points": followed})
        return 0
    say(f"{counted(len(runs), 'run')}, from {_name(runs[0].name, runs[0].record.tag)}")
    cells: Cells = {
        "first": lambda row: format_seconds(row["runs"][0]["time"]),
        "history": lambda row: _sparkline(row["runs"]),
        "last": lambda row: format_seconds(row["runs"][-1]["time"]),
        "steps": lambda row: "; ".join(_event(entry) for entry in row["runs"] if entry["mark"]),
    }
    print_points(points, cells, args.limit)
    if len(points) == 1:
        say()
        print_table(("run", "tag", "time", "note"), map(_run_cells, points["runs"].iloc[0]), right=["time"])
    else:
        say("\nA bar for each run: · is a copied row and x has no time. Select one point to list its runs.")
    return 0


def _name(run_name: str, tag: str) -> str:
    return tag or run_name.partition(".")[0]


def _event(entry: PointValues) -> str:
    if doubt := disbelief(entry):
        return f"at {_name(entry['run'], entry['tag'])}, {doubt}"
    ratio = "" if entry["mark"] == "different hardware" else f" ({entry['ratio']:.2f}×)"
    return f"{entry['mark']}{ratio} at {_name(entry['run'], entry['tag'])}"


def _run_cells(entry: PointValues) -> list[str]:
    note = "copied" if entry["copied"] else entry["status"] if entry["status"] != "ok" else ""
    return [entry["run"], entry["tag"], time_cell(entry), _event(entry) if entry["mark"] else note]


def _sparkline(entries: Sequence[PointValues]) -> str:
    times = [entry["time"] for entry in entries if entry["time"] > 0] or [1]
    lowest, span = min(times), max(math.log(max(times) / min(times)), _LEAST_RANGE)

    def bar(time: float) -> str:
        return _BARS[round(math.log(time / lowest) / span * (len(_BARS) - 1))] if time > 0 else "x"

    return "".join("·" if entry["copied"] else bar(entry["time"]) for entry in entries)
