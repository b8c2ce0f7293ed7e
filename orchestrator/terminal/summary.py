"""What a run prints when it ends: its table, what it has learnt, and the next command."""

import math
import shlex
import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from orchestrator import invocation
from orchestrator.model.failures import cause_of
from orchestrator.model.points import Point
from orchestrator.model.results import Result
from orchestrator.model.text import printable, without_colours
from orchestrator.planning.plan import Plan
from orchestrator.statistics.formatting import counted
from orchestrator.store.schema import FAILED, STATUSES
from orchestrator.terminal.explaining import whole_explanation
from orchestrator.terminal.learnt import (
    caveat_lines,
    failure_lines,
    learnt_lines,
    proved_differences,
    winner_lines,
)
from orchestrator.terminal.suite import suite_lines
from orchestrator.terminal.table import ROWS_SHOWN, table

_ROWS_IN_A_LOG = 10_000
_WIDEST_TEXT = 120


def print_summary(
    plan: Plan,
    results: Sequence[Result],
    findings: Sequence[str],
    store: str,
    run: str | None,
    state: str,
    has_faults: bool = False,
    to_explain: Sequence[Point] = (),
) -> None:
    """`findings` are the modes' own lines, and `to_explain` the points that those are about."""
    config = plan.config
    name = run and f"{config.sweep.name}/{run}"
    finished = name if state == "finished" else None
    explained = whole_explanation(store, name, to_explain) if config.bisect and name and to_explain else []
    learnt = []
    if config.search:
        learnt = winner_lines(plan, results, to_explain, store, finished)
    elif not (config.bisect or (config.diagnose and findings)):  # Those have given their causes.
        learnt = learnt_lines(plan, results, store, finished)
    ending = _joined(
        suite_lines(plan, results),
        [*map(printable, findings)],
        explained,
        _wrapped(plan, [*learnt, *failure_lines(plan, results)]),
        [*_outcome_lines(results, state, has_faults), *_pointers(plan, results, store, name, has_faults)],
    )
    print(config.secrets.possible("\n".join(_joined(_table(plan, results, ending, store, name), ending))))


def _joined(*parts: Sequence[str]) -> list[str]:
    """With an empty line between those that have any."""
    return [line for part in parts if part for line in ("", *part)][1:]


def _wrapped(plan: Plan, lines: Sequence[str]) -> list[str]:
    """Sentences, which a terminal gets broken between words. A secret is hidden while it is still whole."""
    lines = [printable(plan.config.secrets.possible(line)) for line in lines]
    if not sys.stdout.isatty():
        return lines
    width = min(shutil.get_terminal_size().columns, _WIDEST_TEXT)
    return [
        part
        for line in lines
        for part in textwrap.wrap(line, width, subsequent_indent=" " * 4, break_on_hyphens=False)
    ]


def _table(
    plan: Plan, results: Sequence[Result], ending: Sequence[str], store: str, run: str | None
) -> list[str]:
    """A terminal gets it only if it fits on the screen, above the `ending` and the next prompt."""
    if not (sys.stdout.isatty() and run):
        is_notebook = hasattr(sys.stderr, "show_progress")
        return table(plan, results, ROWS_SHOWN if is_notebook or sys.stdout.isatty() else _ROWS_IN_A_LOG)
    width, height = shutil.get_terminal_size()
    count = sum(result.status != "skipped" for result in results)
    if count < height or plan.config.search:
        lines = table(plan, results)
        shown = map(without_colours, (*lines, "", *ending))
        if not lines or sum(max(math.ceil(len(line) / width), 1) for line in shown) < height:
            return lines
    limit = f" --limit {len(results)}" if len(results) > ROWS_SHOWN else ""
    return [
        f"The table of {counted(count, 'row')}: {_analysis('show', store, run)}{limit}",
        *_wrapped(plan, caveat_lines(plan, results)),
    ]


def _outcome_lines(results: Sequence[Result], state: str, has_faults: bool) -> list[str]:
    skipped = Counter(
        (result.point.device, result.message) for result in results if result.status == "skipped"
    )
    lines = [
        f"Skipped {counted(n, f'{device} point')}: {printable(why)}" for (device, why), n in skipped.items()
    ]
    lines.append(_totals(results))
    if state == "interrupted":
        lines.append("Interrupted. What was measured is kept, and the same command measures the rest.")
    if has_faults:
        lines.append("kernel-orchestrator had a fault of its own. The run's log has the traceback.")
    return lines


def _pointers(
    plan: Plan, results: Sequence[Result], store: str, run: str | None, has_faults: bool
) -> list[str]:
    if not run:
        return []
    lines = [f"Results: {store}/{run}"]
    if any(cause_of(result.message) != result.message for result in results):
        lines.append(f"The compilers' whole output: {_analysis('log', store, run)} --builds")
    return [*lines, f"Next: {_analysis('log' if has_faults else _next_command(plan, results), store, run)}"]


def _totals(results: Sequence[Result]) -> str:
    statuses = Counter(result.status for result in results)
    reused = sum(result.reused for result in results)
    measured = len(results) - reused - statuses["skipped"]
    # Skipped points have a line of their own.
    outcome = ", ".join(
        f"{statuses[name]:,} {name}" for name in STATUSES if statuses[name] and name != "skipped"
    )
    return f"{outcome or 'No point has a result'}; {measured:,} measured, {reused:,} reused."


def _next_command(plan: Plan, results: Sequence[Result]) -> str:
    if plan.config.search and any(result.status == "ok" for result in results):
        return "best"
    if proved_differences(results) or any(r.status == "wrong" and r.baseline != r.point for r in results):
        return "explain"
    if any(result.status in FAILED for result in results):
        return "show"
    timed = [result.point for result in results if result.status == "ok"]
    scales = len({(point.threads, point.ranks, point.node_count) for point in timed}) > 1
    if scales and plan.config.measure.parallel:
        return "explain"
    return "fit" if scales or len({point.size for point in timed}) >= 4 else "show"


def _analysis(command: str, store: str, run: str) -> str:
    nearby = Path(store).relative_to(Path.cwd()) if Path(store).is_relative_to(Path.cwd()) else store
    return f"{invocation.command('analysis')} {shlex.join([command, str(nearby), run])}"
