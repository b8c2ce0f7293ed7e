"""`compare`: time ratios along any axis of a run, or against another run."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.commands.common import Selection, add_run_arguments, names, read_selection, tell
from analysis.commands.listing import (
    Cells,
    Row,
    add_listing_arguments,
    print_points,
    ratio_cell,
    records,
    sorted_as_asked,
    time_cell,
)
from analysis.comparing.partners import choose_baseline, partners_along, partners_among
from analysis.comparing.ratios import COLUMNS, DRIFT, ratios, threshold_of
from analysis.finding import describe, find_other_run, full_name
from analysis.loading import open_points
from analysis.output import counted, print_json, say
from analysis.points import (
    axes_of,
    in_sweep_order,
    label,
    resolve_axes,
    short_name,
    to_frame,
    varying_axes,
)
from orchestrator.errors import ConfigError
from orchestrator.statistics.formatting import format_ratio, format_seconds

_VERDICTS = ("faster", "slower", "same", "unclear")
_FIELDS = (
    *("status", "time", "time_lo", "time_hi", "baseline_status", "baseline_time"),
    *("ratio", "ratio_lo", "ratio_hi", "verdict", "pairing", "different_hardware", "against"),
)
_SUMMARY_CELLS: Cells = {
    "pairs": lambda row: str(row["pairs"]),
    "geometric mean": lambda row: format_ratio(row["ratio"], np.nan, np.nan),
    "range": lambda row: f"{row['least']:.3g} to {row['most']:.3g}" if row["pairs"] else "",
    "verdicts": lambda row: ", ".join(f"{row[verdict]} {verdict}" for verdict in _VERDICTS if row[verdict]),
}


@dataclass(frozen=True)
class _Comparison:
    rows: pd.DataFrame
    baseline: str
    axes: Sequence[str]
    unmatched: int


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    along = parser.add_mutually_exclusive_group()
    along.add_argument("--by", metavar="AXES", type=names, help="default: the axes that the sweep compared")
    along.add_argument("--against", metavar="RUN", help="`previous`, or a run, tag or sweep")
    text = "once for each axis of --by, as in --baseline=-O2 (default: its first value)"
    parser.add_argument("--baseline", metavar="VALUE", action="append", default=[], help=text)
    parser.add_argument("--group", metavar="AXES", type=names, help="only a summary for each value of these")
    add_listing_arguments(parser)


def run(args: argparse.Namespace) -> int:
    selection = read_selection(args)
    across_runs = args.against or args.by == ["run"]
    comparison = _across_runs(selection, args) if across_runs else _along_axes(selection, args)
    if comparison.rows.empty:
        raise ConfigError(f"No point has a counterpart in {comparison.baseline}.")
    rows = in_sweep_order(comparison.rows, selection.dataset.attrs, last=comparison.axes)
    rows = rows[[*axes_of(rows.columns), *_FIELDS]]
    summary = _summary(
        rows, resolve_axes([*(args.group or ()), *comparison.axes] or ["kernel"], rows.columns)
    )
    summary, rows = (
        (sorted_as_asked(summary, args), rows) if args.group else (summary, sorted_as_asked(rows, args))
    )
    if args.json:
        header = {"run": full_name(selection.run), "by": comparison.axes, "baseline": comparison.baseline}
        tables = {"comparisons": records(rows, args.limit), "summary": records(summary)}
        print_json({**header, **tables, "unmatched": comparison.unmatched})
        return 0
    say(f"Time over that of {comparison.baseline}")
    if not args.group:
        print_points(rows, _cells(), args.limit)
    print_points(summary, _SUMMARY_CELLS, args.limit, axes_of(summary.columns))
    _print_caveats(rows, comparison.unmatched)
    return 0


def _across_runs(selection: Selection, args: argparse.Namespace) -> _Comparison:
    if args.baseline:
        raise ConfigError("--baseline goes with an axis. To choose the other run, use --against RUN.")
    other = find_other_run(selection.run, args.against or "previous", args.user)
    if other is None:
        raise ConfigError(f"'{selection.run.sweep}' has no finished run before this one.")
    tell(args, f"Against {describe(other)}")
    frame, candidates = to_frame(selection.dataset, COLUMNS), to_frame(open_points(other), COLUMNS)
    partners = partners_among(frame, candidates)
    others = candidates.loc[partners].set_axis(partners.index)
    rows = ratios(frame.loc[partners.index], others, threshold_of(selection.dataset.attrs), same_run=False)
    copied = (rows["measured_in"] == others["measured_in"]) & rows["ratio"].notna()
    rows.loc[copied, ["ratio", "ratio_lo", "ratio_hi"]] = np.nan
    rows.loc[copied, "verdict"] = "copied"
    return _Comparison(rows.assign(against=""), full_name(other), [], len(frame) - len(rows))


def _along_axes(selection: Selection, args: argparse.Namespace) -> _Comparison:
    attributes = selection.dataset.attrs
    frame = to_frame(selection.dataset, COLUMNS)
    axes = _axes(frame, args.by, attributes)
    if args.by or args.baseline or not frame["ratio"].notna().any():
        is_baseline, baseline = choose_baseline(frame, axes, args.baseline, attributes)
        partners = partners_along(frame, axes, is_baseline)
    else:
        is_baseline, baseline = frame["baseline_id"] == frame["point_id"], "each point's baseline"
        wanted = frame[~is_baseline].assign(point_id=frame["baseline_id"])
        partners = partners_among(wanted, frame, ["point_id", "region"])
    points, others = frame.loc[partners.index], frame.loc[partners].set_axis(partners.index)
    rows = ratios(points, others, threshold_of(attributes), same_run=True)
    freed = [axis for axis in axes_of(frame.columns) if not points[axis].equals(others[axis])]
    named = [axis for axis in freed if axis not in axes or others[axis].nunique() > 1]
    against = [label(row, named) for row in records(others[named])] if named else ""
    return _Comparison(rows.assign(against=against), baseline, axes, int((~is_baseline).sum()) - len(rows))


def _axes(frame: pd.DataFrame, asked: Sequence[str] | None, attributes: Mapping[Any, Any]) -> list[str]:
    varying = varying_axes(frame)
    settings = [axis for axis in varying if axis not in ("kernel", "size", "region")]
    compared = [axis for axis in attributes.get("compared", ()) if axis in varying]
    axes = (
        resolve_axes(asked, frame.columns) if asked else compared or (settings if len(settings) == 1 else [])
    )
    if not set(axes) & set(varying):
        problem = f"Every point has the same {' and '.join(axes)}" if axes else "Choose an axis with --by"
        raise ConfigError(f"{problem}. These vary: {', '.join(map(short_name, varying)) or 'none'}.")
    return axes


def _summary(rows: pd.DataFrame, axes: list[str]) -> pd.DataFrame:
    marked = rows.assign(log=np.log(rows["ratio"]), **{word: rows["verdict"] == word for word in _VERDICTS})
    groups = marked.groupby(axes, sort=False, dropna=False)
    spread = groups["ratio"].agg(pairs="count", least="min", most="max")
    return spread.assign(ratio=np.exp(groups["log"].mean())).join(groups[list(_VERDICTS)].sum()).reset_index()


def _cells() -> Cells:
    return {
        "time": time_cell,
        "baseline": lambda row: format_seconds(row["baseline_time"]),
        "ratio": ratio_cell,
        "verdict": _verdict,
        "evidence": lambda row: "" if np.isnan(row["ratio"]) else _evidence(row),
        "against": lambda row: row["against"],
    }


def _verdict(row: Row) -> str:
    if row["status"] != "ok":
        return str(row["status"])
    return str(row["verdict"]) if row["baseline_status"] == "ok" else f"baseline {row['baseline_status']}"


def _evidence(row: Row) -> str:
    return f"{row['pairing']}{', different hardware' if row['different_hardware'] else ''}"


def _print_caveats(rows: pd.DataFrame, unmatched: int) -> None:
    measured = rows[rows["ratio"].notna()]
    caveats = {
        f"Unpaired intervals leave out drift, so a winner has to clear {DRIFT:.0%}.": (
            (measured["pairing"] == "unpaired") & measured["ratio_lo"].notna()
        ).any(),
        "A time from too few rounds has no interval, so its verdict is unclear.": (
            measured["ratio_lo"].isna() & (measured["verdict"] == "unclear")
        ).any(),
        "A copied row is the same measurement in both runs.": (rows["verdict"] == "copied").any(),
        f"Left out: {counted(unmatched, 'point')} with no counterpart.": unmatched,
    }
    if said := [caveat for caveat, applies in caveats.items() if applies]:
        say("\n" + "\n".join(said))
