"""The closing table: each point under its baseline."""

import math
from collections.abc import Callable, Mapping, Sequence

from orchestrator.model.points import Point
from orchestrator.model.results import Result
from orchestrator.planning.plan import Plan
from orchestrator.statistics.formatting import format_rate, format_ratio, format_time
from orchestrator.store.schema import axes_among, short_name
from orchestrator.terminal.columns import aligned, printable

_ROWS_SHOWN = 250
_EXTREMES_SHOWN = 20
_ROWS_SAMPLED = 5000
_COLOURS = {"faster": 32, "slower": 31, "wrong": 35, "build_failed": 35, "crashed": 35, "timeout": 35}


def table(plan: Plan, results: Sequence[Result], colour: bool) -> list[str]:
    shown, footer = [result for result in results if result.status != "skipped"], []
    if len(shown) > _ROWS_SHOWN or (plan.config.search and len(shown) > _EXTREMES_SHOWN):
        ranking, shown = _extremes(shown, by_time=plan.config.search is not None)
        footer = [f"These are the {len(shown)} {ranking} of {len(results):,} points."]
    else:
        shown.sort(key=_plan_order(plan))
    if not shown:
        return []
    settings = [{**result.point.coordinates(), "region": result.region} for result in shown]
    compared = list(plan.baseline) or ["flags"]
    varying = _varying_axes(results, settings, compared) or ["kernel", "size"]
    grouping = [name for name in varying if name not in compared]
    axes = [*grouping, *(name for name in varying if name in compared)]
    caveats = list(
        dict.fromkeys(result.message for result in shown if result.status == "ok" and result.message)
    )
    rows = [[*map(short_name, axes), "time", "rate", "ratio [95%]", "verdict", ""]]
    previous = None
    for result, setting in zip(shown, settings, strict=True):
        cells = [_axis_cell(result.point, name, setting.get(name, "")) for name in axes]
        group = cells[: len(grouping)]
        cells[: len(grouping)] = [""] * len(grouping) if group == previous else group
        mark = f"({caveats.index(result.message) + 1})" if result.message in caveats else ""
        rows.append([*cells, *_figures(result), mark])
        previous = group
    lines = aligned(
        rows, right=[len(axes), len(axes) + 1, *(i for i, name in enumerate(axes) if name == "size")]
    )
    if colour:
        codes = [1, *(_COLOURS.get(row[-2], 0) for row in rows[1:])]
        lines = [f"\x1b[{code}m{line}\x1b[0m" for code, line in zip(codes, lines, strict=True)]
    return [*lines, *(f"({index}) {printable(caveat)}" for index, caveat in enumerate(caveats, 1)), *footer]


def _varying_axes(
    results: Sequence[Result], shown: Sequence[Mapping[str, object]], compared: list[str]
) -> list[str]:
    """Those that tell the rows shown from each other, or from a row or baseline that is not shown."""
    step = 1 + len(results) // _ROWS_SAMPLED
    measured = [result.point.coordinates() for result in results[::step] if result.status != "skipped"]
    baselines = [
        result.baseline.coordinates()
        for result in results[::step]
        if result.baseline and result.status != "skipped"
    ]

    def varies(axis: str) -> bool:
        others = [*measured, *baselines] if axis in compared else measured
        return len({row.get(axis) for row in shown} | {row[axis] for row in others if axis in row}) > 1

    return list(filter(varies, axes_among(axis for row in shown for axis in row)))


def _plan_order(plan: Plan) -> Callable[[Result], tuple[int, ...]]:
    variants = {
        key: index for index, key in enumerate(dict.fromkeys((s.kernel, s.variant) for s in plan.slices))
    }
    positions = {point: index for index, point in enumerate(plan.points)}

    def order(result: Result) -> tuple[int, int, int, int]:
        point, head = result.point, result.baseline or result.point
        region = plan.workload.regions(point).index(result.region)
        return (
            variants[head[:2]],
            positions.get(head, 0),
            region,
            -1 if point == head else positions.get(point, 0),
        )

    return order


def _extremes(results: list[Result], by_time: bool) -> tuple[str, list[Result]]:
    differing = [
        result
        for result in results
        if result.status == "ok" and result.verdict != "baseline" and result.ratio > 0
    ]
    if differing and not by_time:
        return "largest differences", sorted(differing, key=lambda r: -abs(math.log(r.ratio)))[
            :_EXTREMES_SHOWN
        ]
    return "fastest", sorted((r for r in results if r.status == "ok"), key=lambda r: r.time)[:_EXTREMES_SHOWN]


def _axis_cell(point: Point, axis: str, value: object) -> str:
    return (
        "(none)" if axis == "flags" and not value and point.toolchain != "python" else printable(str(value))
    )


def _figures(result: Result) -> list[str]:
    if result.status != "ok":
        return ["", "", "", result.status]
    return [
        format_time(result.time, result.time_lo, result.time_hi),
        format_rate(result.item_rate, printable(result.item_unit), result.gbps, result.gflops),
        "" if result.verdict == "baseline" else format_ratio(result.ratio, result.ratio_lo, result.ratio_hi),
        result.verdict,
    ]
