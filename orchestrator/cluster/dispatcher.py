"""Places batches on workers, a bounded number at a time, and takes them back from workers that vanish."""

import pickle
import traceback
import uuid
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import CancelledError as FutureCancelledError
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from queue import Empty, SimpleQueue

from distributed import Future, KilledWorker

from orchestrator.cluster import tasks
from orchestrator.cluster.base import Cluster
from orchestrator.cluster.roster import Roster, Worker
from orchestrator.errors import CancelledError, PointError
from orchestrator.measuring.batches import BatchResult, BatchTask
from orchestrator.measuring.placement import cores_needed
from orchestrator.measuring.rows import Heading, failed_rows
from orchestrator.planning.points import Batch, Point

_BUILDS_AHEAD_PER_CORE = 4
_BATCHES_AHEAD = 64
_FETCH_SECONDS = 30
_WORKER_LOST = (KilledWorker, FutureCancelledError, CancelledError, TimeoutError)


@dataclass(frozen=True)
class _Sent:
    batch: Batch
    worker: Worker


class Dispatcher:
    def __init__(
        self, cluster: Cluster, known_keys: Callable[[Batch], Collection[str]], tell: Callable[[str], None]
    ) -> None:
        self._cluster, self._known_keys, self._workload = cluster, known_keys, cluster.plan.workload
        self._woken: SimpleQueue[Future] = SimpleQueue()
        self.roster = Roster(cluster.client, cluster.plan, self._woken.put, tell)
        self._queues: dict[str, deque[Batch]] = defaultdict(deque)
        self._sent: dict[Future, _Sent] = {}
        self._missing: dict[str, str] = {}

    @property
    def unfinished(self) -> int:
        return len(self._sent) + sum(map(len, self._queues.values()))

    @property
    def needs_idle_driver(self) -> bool:
        """A batch that is about to start will use the driver's core, so the driver should commit now."""
        waiting = (
            (queue[0], worker)
            for device, queue in self._queues.items()
            if queue
            for worker in self.roster.serving(device)
        )
        return any(self._takes_driver_core(*pair) for pair in waiting)

    def slots(self, device: str) -> int:
        """How many batches of this class can be measured at once."""
        return sum(self._slots(worker, device) for worker in self.roster.serving(device))

    def add(self, batch: Batch) -> None:
        self._queues[batch.device].append(batch)

    def poll(self, timeout: float) -> list[tuple[Batch, BatchResult]]:
        """Feeds the workers, then waits for results. What a result defers is queued again."""
        self.roster.refresh()
        self._take_back_lost()
        finished = self._feed()
        with suppress(Empty):
            woken = self._woken.get(timeout=0 if finished else timeout)
            while True:
                finished += self._collect(woken)
                woken = self._woken.get_nowait()
        return finished

    def _feed(self) -> list[tuple[Batch, BatchResult]]:
        left = Counter(sent.batch.device for sent in self._sent.values())
        left.update({device: len(queue) for device, queue in self._queues.items()})
        self._cluster.tend(
            left, {device for worker in self.roster.workers.values() for device in worker.devices}
        )
        busy = defaultdict(list)
        for sent in self._sent.values():
            busy[sent.worker].append(sent.batch)
        skipped: list[tuple[Batch, BatchResult]] = []
        for device, queue in self._queues.items():
            workers = self.roster.serving(device)
            if queue and not workers and self.roster.is_settled and self._is_missing(device):
                skipped += self._skip(device)
                workers = list(self.roster.workers.values())
            while queue and (free := [w for w in workers if self._has_room(w, busy[w], queue, len(workers))]):
                for worker in sorted(free, key=lambda worker: len(busy[worker])):
                    if queue and self._has_room(worker, busy[worker], queue, len(workers)):
                        busy[worker].append(queue[0])
                        self._send(queue, worker, len(workers))
        return skipped

    def _is_missing(self, device: str) -> bool:
        if device not in self._missing and (reason := self._cluster.missing(device)):
            self._missing[device] = reason
        return device in self._missing

    def _skip(self, device: str) -> Iterator[tuple[Batch, BatchResult]]:
        """Batches with a CUDA target stay queued: any worker can still build them for their evidence."""
        queue = self._queues[device]
        for batch in [queue.popleft() for _ in range(len(queue))]:
            if self.roster.workers and any(point.target or "-arch" in point.flags for point in batch.points):
                queue.append(batch)
            else:
                yield batch, self._all_failed(batch, PointError("skipped", self._missing[device]))

    def _slots(self, worker: Worker, device: str) -> int:
        if self._workload.device_kinds[device] == "gpu":
            return max(1, len(worker.node.gpus))
        peers = sum(other.node.name == worker.node.name for other in self.roster.workers.values())
        return (
            max(1, min(worker.threads, worker.node.cores // peers))
            if self._workload.measure.share_node
            else 1
        )

    def _has_room(self, worker: Worker, busy: list[Batch], queue: deque[Batch], worker_count: int) -> bool:
        if busy and any(self._takes_driver_core(batch, worker) for batch in (queue[0], *busy)):
            return False
        kinds, device = self._workload.device_kinds, queue[0].device
        # One more than it can run hides the round trip, but near the end it would leave other workers idle.
        spare = len(queue) >= worker_count
        return (
            sum(kinds[batch.device] == kinds[device] for batch in busy) < self._slots(worker, device) + spare
        )

    def _takes_driver_core(self, batch: Batch, worker: Worker) -> bool:
        if not (self._cluster.pins_driver and worker.is_on_driver_node):
            return False
        on_cpu = (point for point in batch.members if self._workload.device_kinds[point.device] == "cpu")
        return max(map(cores_needed, on_cpu), default=0) >= worker.node.physical_cores

    def _send(self, queue: deque[Batch], worker: Worker, worker_count: int) -> None:
        batch = queue.popleft()
        ahead = self._builds_ahead(batch, queue, worker, worker_count)
        no_device = "" if batch.device in worker.devices else self._missing[batch.device]
        task = pickle.dumps(BatchTask(batch, self._known_keys(batch), ahead, no_device))
        future = self._cluster.client.submit(
            tasks.measure_batch,
            self.roster.run_id,
            task,
            workers=[worker.address],
            key=f"batch-{uuid.uuid4().hex}",
        )
        self._sent[future] = _Sent(batch, worker)
        future.add_done_callback(self._woken.put)

    def _builds_ahead(
        self, batch: Batch, queue: deque[Batch], worker: Worker, worker_count: int
    ) -> list[Point]:
        """When a worker has to build anyway, it gets enough later builds to fill its cores."""
        own = set(map(self._workload.build_spec, batch.members))
        if own <= worker.builds:
            return []
        worker.builds |= own
        ahead: list[Point] = []
        wanted = _BUILDS_AHEAD_PER_CORE * worker.node.cores // worker_count
        for point in (point for later in islice(queue, _BATCHES_AHEAD) for point in later.points):
            if len(ahead) + len(own) >= wanted:
                break
            if (spec := self._workload.build_spec(point)) not in worker.builds:
                worker.builds.add(spec)
                ahead.append(point)
        return ahead

    def _collect(self, future: Future) -> list[tuple[Batch, BatchResult]]:
        sent = self._sent.pop(future, None)
        if sent is None:
            return []
        try:
            result: BatchResult = pickle.loads(future.result(_FETCH_SECONDS))
        except _WORKER_LOST:
            result = BatchResult(deferred=sent.batch)
        except Exception as error:
            trace = "".join(traceback.format_exception(error, limit=-3))
            result = self._all_failed(
                sent.batch, PointError("crashed", f"the worker failed, not the kernel:\n{trace}")
            )
        if result.deferred:
            self._queues[sent.batch.device].appendleft(result.deferred)
        result.node = sent.worker.node
        return [(sent.batch, result)]

    def _take_back_lost(self) -> None:
        for future, sent in list(self._sent.items()):
            if self.roster.workers.get(sent.worker.address) is not sent.worker:
                del self._sent[future]
                future.cancel()
                self._queues[sent.batch.device].appendleft(sent.batch)

    def _all_failed(self, batch: Batch, failure: PointError) -> BatchResult:
        headings = (
            Heading(point, batch.baseline, self._workload.regions(point), {}) for point in batch.points
        )
        return BatchResult({heading.point: failed_rows(heading, failure) for heading in headings})
