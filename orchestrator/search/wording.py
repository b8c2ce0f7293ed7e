"""What a search found, as the terminal shows it."""

import math

from orchestrator.model.findings import Finalist, ProblemFinding
from orchestrator.model.text import table_lines
from orchestrator.statistics.formatting import counted, format_ratio, format_time, format_verdict


def describe(finding: ProblemFinding) -> list[str]:
    tried = finding.tried
    if not tried:
        return []
    statuses = ", ".join(f"{count:,} {status}" for status, count in tried.items())
    extent = "all that could be found" if finding.exhausted else f"of {finding.space:,} before `where`"
    lines = [f"{finding.label}: tried {counted(sum(tried.values()), 'point')}, {extent} ({statuses})."]
    if finding.winner:
        lines += _podium(finding, finding.winner)
    elif finding.mark:
        lines.append("No winner: no point is known to be correct.")
    else:
        lines.append("No winner: a fault in kernel-orchestrator stopped the final.")
    lines += [f"Rejected, {p.status} when measured again: {p.label}" for p in finding.rejected]
    if finding.implausible:
        lines.append(
            f"{counted(finding.implausible, 'point')} cannot win: no such rate is within the device's reach."
        )
    if finding.unchecked:
        lines.append(
            f"{counted(finding.unchecked, 'point')} cannot win, for lack of a check. Give the kernel a "
            "`reference`, or a program `expect` or `output`, or choose a `sweep.baseline` that runs."
        )
    return [lines[0], *(f"  {line}" for line in lines[1:])]


def _podium(finding: ProblemFinding, winner: Finalist) -> list[str]:
    baseline = finding.baseline
    ranked = [("winner", winner), *(("tied", point) for point in finding.tied)]
    ranked += [("slower", baseline)] if baseline and baseline in finding.slower else []
    return table_lines(
        [
            (
                rank,
                format_time(*_numbers(point.time, point.time_lo, point.time_hi)),
                ""
                if point is winner
                else format_ratio(*_numbers(point.ratio, point.ratio_lo, point.ratio_hi)),
                point.label + (" (the baseline)" if point == baseline else ""),
                format_verdict(point.verdict, point.verdict_note) if point.verdict_note else "",
            )
            for rank, point in ranked
        ],
        right=[1],
    )


def _numbers(*stored: float | None) -> list[float]:
    return [number or math.nan for number in stored]
