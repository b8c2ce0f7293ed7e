"""One Dask task: build a batch, check each point, time them together, and return rows."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any

from orchestrator.errors import ConfigError, PointError
from orchestrator.measuring.bench import Bench, Claim
from orchestrator.measuring.placement import cores_needed
from orchestrator.measuring.rounds import Measurement, run_rounds
from orchestrator.measuring.rows import Heading, failed_rows, measured_rows, occupancy_facts
from orchestrator.measuring.runner import Job
from orchestrator.measuring.subjects import Subject, point_keys, prepare, runner_class
from orchestrator.model.nodes import Node
from orchestrator.model.points import Batch, Point
from orchestrator.model.rows import BuildRow, Row
from orchestrator.model.settings import MeasureSettings

_MAX_LOG_CHARACTERS = 20_000


@dataclass(frozen=True)
class BatchTask:
    batch: Batch
    known_keys: Collection[str] = ()  # of results that the store already has
    ahead: Sequence[Point] = ()  # later points, whose builds can be made now
    no_device: str = ""  # why the batch's device class will never have a worker


@dataclass
class BatchResult:
    """Each point of the batch is in `rows`, `reused` or `deferred`."""

    rows: dict[Point, list[Row]] = field(default_factory=dict)  # one row for each region
    reused: dict[Point, str] = field(default_factory=dict)  # with its key
    deferred: Batch | None = None
    builds: list[BuildRow] = field(default_factory=list)
    compilers: Mapping[str, str] = field(default_factory=dict)
    node: Node | None = None  # set by the driver


def run_batch(bench: Bench, task: BatchTask) -> BatchResult:
    batch = task.batch
    try:
        subjects = {s.point: s for s in prepare(bench, batch.members, task.ahead, task.no_device)}
    except ConfigError:
        if mistakes := _manifest_mistakes(bench, batch):
            return mistakes
        raise
    baseline = subjects[batch.baseline] if batch.baseline else None
    keys = point_keys(bench, subjects.values(), batch.baseline)
    headings = {point: _heading(bench, subject, baseline, keys[point]) for point, subject in subjects.items()}
    result = BatchResult(builds=_build_rows(bench, subjects.values()), compilers=dict(bench.builder.versions))
    waiting = []
    for subject in map(subjects.__getitem__, batch.points):
        heading = headings[subject.point]
        if subject.obstacle or batch.build_only:
            result.rows[subject.point] = failed_rows(
                heading, subject.obstacle or PointError("skipped", "built only")
            )
        elif heading.facts["point_key"] in task.known_keys:
            result.reused[subject.point] = heading.facts["point_key"]
        else:
            waiting.append(subject)
    # A failed build is reported now, not after the rest has been measured.
    if waiting and not any(rows[0].status == "build_failed" for rows in result.rows.values()):
        measured, paired_with = _measure(bench, batch.measure or bench.workload.measure, waiting, baseline)
        for point in filter(measured.__contains__, (subject.point for subject in waiting)):
            result.rows[point] = measured_rows(headings[point], measured[point], paired_with)
    left = tuple(subject.point for subject in waiting if subject.point not in result.rows)
    bench.reported_builds.update(build.build_id for build in result.builds)
    result.deferred = replace(batch, points=left) if left else None
    return result


def _manifest_mistakes(bench: Bench, batch: Batch) -> BatchResult | None:
    """Planning leaves some calls of a very large sweep unchecked."""
    failures = {}
    for point in batch.members:
        try:
            bench.workload.call(point)
        except ConfigError as error:
            heading = Heading(point, batch.baseline, bench.workload.regions(point), {})
            failures[point] = failed_rows(heading, PointError("crashed", str(error)))
    if not failures:
        return None
    left = tuple(point for point in batch.points if point not in failures)
    rest = replace(batch, points=left, baseline=None if batch.baseline in failures else batch.baseline)
    return BatchResult(
        {p: failures[p] for p in batch.points if p in failures}, deferred=rest if left else None
    )


def _measure(
    bench: Bench, settings: MeasureSettings, waiting: Sequence[Subject], baseline: Subject | None
) -> tuple[dict[Point, Measurement], Measurement | None]:
    """As many of the waiting points as fit in a batch's time, and the baseline's measurement."""
    members = [subject for subject in waiting if subject is not baseline]
    members = [baseline, *members] if baseline and not baseline.obstacle else members
    cores = max((cores_needed(subject.point) for subject in members if not subject.on_gpu), default=0)
    measured: dict[Point, Measurement] = {}
    paired_with, foreseen = None, 0.0
    with bench.claim(cores, any(subject.on_gpu for subject in members)) as claim, ExitStack() as runners:
        claim.lane.problems.keep_only((subject.point.kernel, subject.call) for subject in members)
        for subject in members:
            if foreseen > settings.batch_time and len(measured) > 1:
                break
            measurement = measured[subject.point] = _checked(bench, settings, claim, subject, paired_with)
            runners.callback(measurement.runner.close)
            paired_with = measurement if subject is baseline else paired_with
            foreseen += measurement.spent
            if settings.max_rounds > 1 and not measurement.failure:
                foreseen += max(settings.budget, settings.min_rounds * measurement.runner.round_cost)
            measurement.spent = 0.0
        run_rounds(list(measured.values()), paired_with, settings)
        for measurement in (measured[s.point] for s in waiting if s.point in measured):
            if not measurement.failure:
                with measurement.attempt():
                    measurement.runner.observe()
    return measured, paired_with


def _checked(
    bench: Bench, settings: MeasureSettings, claim: Claim, subject: Subject, baseline: Measurement | None
) -> Measurement:
    assert subject.build
    point = subject.point
    place = claim.place(None if subject.on_gpu else cores_needed(point))
    job = Job(bench, claim.lane, point, subject.call, subject.build, place, settings)
    measurement = Measurement(runner_class(bench, point)(job))
    if place.gpu:
        measurement.runner.facts["device_name"] = place.gpu.name
    # With one round there is no order to shuffle, so the check's process can take the samples.
    samples = settings.samples if settings.max_rounds == 1 else 0
    with measurement.attempt():
        first = measurement.runner.check(
            baseline.runner if baseline and not baseline.failure else None, samples
        )
        if samples and not first.throttled:
            measurement.add(first)
    return measurement


def _heading(bench: Bench, subject: Subject, baseline: Subject | None, key: str) -> Heading:
    facts: dict[str, Any] = {"node": bench.node.name, "point_key": key}
    facts["device_kind"] = bench.workload.device_kinds[subject.point.device]
    facts["device_name"] = (
        next((gpu.name for gpu in bench.node.gpus), "") if subject.on_gpu else bench.node.cpu
    )
    facts["entry"] = ";".join(launch.entry for launch in subject.call.launches) or subject.call.entry
    if subject.build:
        facts |= {"code_hash": subject.build.code_hash, "build_key": subject.build.key}
        facts |= occupancy_facts(subject.build, subject.call) if subject.call.launches else {}
    return Heading(
        subject.point, baseline.point if baseline else None, bench.workload.regions(subject.point), facts
    )


def _build_rows(bench: Bench, subjects: Collection[Subject]) -> list[BuildRow]:
    """Evidence is large, so a worker sends each build's row once."""
    builds = {s.build.key: s.build for s in subjects if s.build and s.build.key not in bench.reported_builds}
    return [
        BuildRow(
            key, build.command, build.compiler, build.log[:_MAX_LOG_CHARACTERS], build.evidence.to_json()
        )
        for key, build in builds.items()
    ]
