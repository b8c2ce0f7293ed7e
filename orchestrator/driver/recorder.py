"""Decides what reaches the store, and when."""

import shlex
import time
from collections.abc import Mapping, Sequence

import msgspec

from orchestrator.driver.corrections import REFUTING, Corrections, Failure
from orchestrator.driver.earlier import EarlierRun, EarlierRuns, protocol_mark
from orchestrator.driver.log import RunLog
from orchestrator.measuring.batches import BatchResult
from orchestrator.model.nodes import Node
from orchestrator.model.points import Batch, Point
from orchestrator.model.results import Result, result_of
from orchestrator.model.rows import Row
from orchestrator.model.runs import CALLS, StoredNode
from orchestrator.observers import observation_types
from orchestrator.planning.plan import Plan
from orchestrator.statistics.quantities import TIME
from orchestrator.store.location import Location
from orchestrator.store.runs import HEARTBEAT_SECONDS
from orchestrator.store.writer import RunWriter

_COMMIT_SECONDS = 1.0


class Recorder:
    """Turns batches' results into the stored run. A run that learns nothing new writes nothing."""

    def __init__(
        self, plan: Plan, location: Location, earlier: EarlierRuns, arguments: Sequence[str]
    ) -> None:
        config = plan.config
        self.writer = RunWriter(
            location,
            config.sweep.name,
            plan.named_axes() | {column: "float" for metric in plan.metrics for column in metric.columns},
            config.tag,
            {"planned": plan.row_count},
            observation_types(),
        )
        self.writer.secrets = config.secrets
        self.attributes = attributes = self.writer.record
        is_call = any(word in CALLS for word in arguments[:1])
        attributes.command = shlex.join(
            arguments if is_call else ["python", "-m", "orchestrator", *arguments]
        )
        attributes.config, attributes.protocol = config.plain(), protocol_mark(config)
        attributes.axis_values = plan.axis_values()
        attributes.compared = tuple(plan.baseline) or ("flags",)
        attributes.metrics, attributes.objective = (
            plan.metrics,
            None if plan.objective == TIME else plan.objective,
        )
        attributes.problem_axes = plan.problem_axes()
        self.log = RunLog(attributes.log, config)
        self.results: list[Result] = []  # in the order of the stored rows
        self.corrections = Corrections()
        self._earlier, self._workload = earlier, plan.workload
        self._sources: set[EarlierRun] = set()
        self._has_news = not all(map(earlier.results_for, plan.points))
        self._is_dirty = True
        self._committed_at = -_COMMIT_SECONDS

    def record(self, batch: Batch, outcome: BatchResult) -> list[Result]:
        self.writer.add_builds(outcome.builds)
        if outcome.node:
            self._describe(outcome.node, outcome.compilers)
        rows = [
            (point, row, False) for point, own in outcome.rows.items() for row in self._stamped(point, own)
        ]
        rows += [
            (point, row, True) for point, key in outcome.reused.items() for row in self._copied(point, key)
        ]
        rows = [(point, self._corrected(point, batch, row), reused) for point, row, reused in rows]
        self.writer.append([row for _, row, _ in rows])
        self._is_dirty |= bool(rows)
        results = [result_of(point, batch.baseline, row, reused) for point, row, reused in rows]
        self.results += results
        return results

    def refute(self, point: Point, failure: Failure) -> None:
        """Corrects the run's rows, those to come too, for a point that failed when it was measured again."""
        if failure.status not in REFUTING or point in self.corrections.failures:
            return
        self.corrections.add(point, failure, self.results)
        changes = {at: new for at, one in enumerate(self.results) if (new := self.corrections.changes(one))}
        for position, new in changes.items():
            kept = {name: value for name, value in new.items() if name in Result._fields}
            result = self.results[position]
            besides = {name: new.get(name, value) for name, value in result.besides.items()}
            self.results[position] = result._replace(**kept, besides=besides)
        if changes:
            self.writer.correct(changes)
            self.note_news()

    def note_news(self) -> None:
        """Says that `attributes` now hold something new, which is worth a run of its own."""
        self._has_news = self._is_dirty = True

    def commit_if_due(self, at_once: bool = False) -> None:
        waited = time.monotonic() - self._committed_at
        is_due = (self._is_dirty and (at_once or waited >= _COMMIT_SECONDS)) or waited >= HEARTBEAT_SECONDS
        if self._has_news and is_due:
            self._committed_at = time.monotonic()
            self.writer.commit()
            self._is_dirty = False

    def close(self, state: str) -> str | None:
        """The name of the run that holds the results, which may be an earlier one."""
        sources = [run.info for run in self._sources]
        is_stored = len(sources) == 1 and sources[0].state == "finished"
        if self._has_news or (state == "finished" and not is_stored):
            self.writer.close(state)
            return self.writer.name
        return sources[0].name if is_stored else None

    def _corrected(self, point: Point, batch: Batch, row: Row) -> Row:
        if self.corrections.failures and (
            new := self.corrections.changes(result_of(point, batch.baseline, row))
        ):
            self._has_news = True
            observed = {name: new.pop(name, value) for name, value in row.observed.items()}
            return msgspec.structs.replace(row, **new, observed=observed)
        return row

    def _describe(self, node: Node, compilers: Mapping[str, str]) -> None:
        """Adds a worker's node. Two jobs on one node can have different cores or GPUs."""
        stored = self.attributes.nodes.setdefault(node.name, StoredNode(**vars(node)))
        stored.compilers.update(compilers)
        differences = {key: value for key, value in vars(node).items() if getattr(stored, key) != value}
        plain = msgspec.json.decode(msgspec.json.encode(differences))
        if plain and plain not in stored.other_workers:
            stored.other_workers.append(plain)

    def _stamped(self, point: Point, rows: list[Row]) -> list[Row]:
        latest = next(iter(self._earlier.results_for(point).items()), None)
        if latest and latest[1].status == rows[0].status == "skipped" and latest[0] == rows[0].point_key:
            self._sources.add(latest[1].run)
        else:
            self._has_news = True
        return [msgspec.structs.replace(row, measured_in=self.writer.name) for row in rows]

    def _copied(self, point: Point, key: str) -> list[Row]:
        found = self._earlier.results_for(point)[key]
        self._sources.add(found.run)
        rows = [found.run.row(index, self._workload.variant(point).quantities) for index in found.indices]
        nodes = found.run.info.record.nodes
        if (node := rows[0].node) in nodes:
            self.attributes.nodes.setdefault(node, nodes[node])
        commit = self._workload.commit(point)
        self._has_news |= commit != rows[0].commit  # Its name has moved on, to a commit with the same code.
        return [Row.from_columns(row.columns() | point.coordinates() | {"commit": commit}) for row in rows]
