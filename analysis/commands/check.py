"""`check`: the regression gate."""

import argparse
from collections import Counter
from itertools import islice
from pathlib import Path

from analysis.commands.arguments import fraction
from analysis.commands.common import add_run_arguments, announce_run, names_a_run, passed_over, tell
from analysis.comparing.ratios import threshold_of
from analysis.gate import reports
from analysis.gate.outcomes import ALARMS, UNJUDGED, CheckedPoint, check
from analysis.output import print_json, print_table, say, writing
from analysis.runs import (
    Owner,
    describe,
    earlier_runs,
    find_other_run,
    full_name,
    has_unreadable_successor,
    order_of,
)
from orchestrator.errors import ConfigError, RunError
from orchestrator.store.reader import open_run
from orchestrator.store.runs import RunInfo

_HISTORY_RUNS = 20
_PRINTED_ROWS = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument(
        "--against", metavar="RUN", default="previous", help="`previous`, or a run, tag or sweep"
    )
    parser.add_argument(
        "--threshold", type=fraction, help="the slowdown to tolerate (default: the run's, 5%%)"
    )
    parser.add_argument("--strict", action="store_true", help="also exit 1 for what could not be judged")
    parser.add_argument("--markdown", metavar="FILE", type=Path, help="write a summary for a pull request")
    parser.add_argument("--junit", metavar="FILE", type=Path, help="write JUnit XML")


def run(args: argparse.Namespace) -> int:
    checked = announce_run(args)
    open_run(checked, whole=True)  # Its own damage is named first, whatever it is set against.
    _require_known_place(checked, args)
    reference = find_other_run(checked, args.against, args.user)
    if reference:
        tell(args, f"Against {describe(reference)}")
    points = _checked_points(checked, reference, args) if reference else []
    summary = reports.headline(points) if reference else "Unclear: there is no earlier finished run."
    failing = (*ALARMS, *UNJUDGED) if args.strict else ALARMS
    title = f"{full_name(checked)} against {full_name(reference) if reference else 'nothing'}"
    if args.markdown:
        _write(args.markdown, reports.markdown(title, summary, points))
    if args.junit:
        _write(args.junit, reports.junit(checked.sweep, points, failing))
    stale = reference is None or _may_be_outdated(checked, args)
    failed = any(point.outcome in failing for point in points) or (args.strict and stale)
    if args.json:
        runs = {"run": full_name(checked), "against": reference and full_name(reference)}
        counts = Counter(point.outcome for point in points)
        print_json({**runs, "failed": failed, "summary": summary, "counts": counts, "points": points})
    else:
        _print(reports.noteworthy(points), summary)
    return int(failed)


def _require_known_place(checked: RunInfo, args: argparse.Namespace) -> None:
    if not names_a_run(args.sweep) and order_of(checked.store, checked.sweep).is_in_doubt(checked.name):
        raise RunError(
            f"{full_name(checked)} is dated in the future, and nothing shows whether it is the newest run. "
            "Name the run to check, or measure again."
        )


def _may_be_outdated(checked: RunInfo, args: argparse.Namespace) -> bool:
    is_hidden = not names_a_run(args.sweep) and has_unreadable_successor(checked, Owner(args.user, args.tag))
    return is_hidden or passed_over(args, checked) is not None


def _checked_points(checked: RunInfo, reference: RunInfo, args: argparse.Namespace) -> list[CheckedPoint]:
    threshold = threshold_of(checked.record) if args.threshold is None else args.threshold
    newest = checked if reference.sweep == checked.sweep else reference
    history = islice(earlier_runs(newest, args.user), _HISTORY_RUNS)
    points = check(checked, reference, history, threshold, args.where)
    if not points:
        raise ConfigError(f"Neither run has a point{' that meets --where' if args.where else ''}.")
    return points


def _write(path: Path, text: str) -> None:
    with writing(path):
        path.write_text(text, encoding="utf-8")


def _print(points: list[CheckedPoint], summary: str) -> None:
    if points:
        say()
        print_table(reports.HEADERS, map(reports.cells, points[:_PRINTED_ROWS]), right=reports.HEADERS[2:6])
    if len(points) > _PRINTED_ROWS:
        say(f"And {len(points) - _PRINTED_ROWS:,} more: --json has them all.")
    say(f"\n{summary}")
