"""What a run would do. Nothing is built, measured or written."""

from collections import Counter

from orchestrator.driver.earlier import EarlierRuns
from orchestrator.planning.plan import Plan
from orchestrator.store.location import locate
from orchestrator.terminal.columns import aligned, counted

_POINTS_LISTED = 40
_BUILDS_COUNTED_UP_TO = 200_000  # points; beyond that the count would take longer than the plan


def describe(plan: Plan) -> list[str]:
    name, points = plan.config.sweep.name, list(plan.points)
    if plan.config.search:
        from orchestrator.search.problems import describe_search

        return [*describe_search(plan), *plan.notes]
    builds = ""
    if len(points) <= _BUILDS_COUNTED_UP_TO:
        builds = f", {counted(len({(p.device, plan.workload.build_spec(p)) for p in points}), 'build')}"
    groups = Counter((f"{p.kernel}/{p.variant}", p.device, p.toolchain) for p in points)
    lines = [
        f"Sweep {name}: {counted(len(points), 'point')}{builds}, {counted(len(plan.batches), 'batch')}.",
        "",
    ]
    lines += aligned(
        [("kernel", "device", "toolchain", "points"), *((*key, f"{n:,}") for key, n in groups.items())]
    )
    if len(points) <= _POINTS_LISTED:
        lines += ["", *(point.label() for point in points)]
    lines.append("")
    lines += [
        f"Excluded by '{rule}': {counted(count, 'point')}" for rule, count in plan.rules.excluded.items()
    ]
    return [*lines, *plan.notes, _reuse(plan)]


def _reuse(plan: Plan) -> str:
    location = locate(plan.config.store)
    has_runs = bool(location.folders(plan.config.sweep.name))
    earlier = EarlierRuns(location, plan.config, {point.id for point in plan.points} if has_runs else ())
    reused = sum(map(earlier.has_result, plan.points))
    caveat = ", if their sources, compilers and devices are unchanged" if reused else ""
    return f"{counted(reused, 'point')} would be reused from {location.url}{caveat}."
