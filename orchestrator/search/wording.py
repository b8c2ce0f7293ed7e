"""What a search found, as the terminal shows it."""

import math

from orchestrator.search.findings import BOUNDS, Finding
from orchestrator.statistics.formatting import counted, format_ratio, format_time
from orchestrator.terminal.columns import aligned


def describe(finding: Finding) -> list[str]:
    tried = finding["tried"]
    if not tried:
        return []
    statuses = ", ".join(f"{count:,} {status}" for status, count in tried.items())
    extent = "all that could be found" if finding["exhausted"] else f"of {finding['space']:,} before `where`"
    lines = [f"{finding['label']}: tried {counted(sum(tried.values()), 'point')}, {extent} ({statuses})."]
    lines += _podium(finding) if finding["winner"] else ["No winner: no point is known to be correct."]
    lines += [f"Rejected, {p['status']} when measured again: {p['label']}" for p in finding["rejected"]]
    if finding["unchecked"]:
        lines.append(
            f"{counted(finding['unchecked'], 'point')} cannot win, for lack of a check. Give the kernel a "
            "`reference`, or a program `expect` or `output`, or choose a `sweep.baseline` that runs."
        )
    return [lines[0], *(f"  {line}" for line in lines[1:])]


def _podium(finding: Finding) -> list[str]:
    winner, baseline = finding["winner"], finding["baseline"]
    ranked = [("winner", winner), *(("tied", point) for point in finding["tied"])]
    ranked += [("slower", baseline)] if baseline in finding["slower"] else []
    return aligned(
        [
            (
                rank,
                format_time(*_interval(point, "time")),
                "" if point is winner else format_ratio(*_interval(point, "ratio")),
                point["label"] + (" (the baseline)" if point == baseline else ""),
            )
            for rank, point in ranked
        ],
        right=[1],
    )


def _interval(point: Finding, name: str) -> list[float]:
    return [point[name + bound] or math.nan for bound in BOUNDS]
