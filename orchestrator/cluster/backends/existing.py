"""A Dask cluster that somebody else started. TLS credentials come from Dask's own configuration."""

import time
import warnings
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from distributed import Client
from distributed.versions import VersionMismatchWarning

from orchestrator.cluster.base import Cluster, NodeLimit, WorkerProblem
from orchestrator.cluster.quiet import silence_dask_log
from orchestrator.errors import ClusterError
from orchestrator.planning.plan import Plan

_CONNECT_SECONDS = 15
_STRAGGLER_SECONDS = 5  # Workers that were started together arrive within moments of each other.


class ExistingCluster(Cluster):
    owns_workers = False

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self._address, self._patience = plan.config.cluster.address, plan.config.cluster.connect_timeout
        silence_dask_log()  # It has tracebacks for what we report in a line.
        try:
            with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
                timeout = min(self._patience, _CONNECT_SECONDS)
                self.client = Client(self._address, timeout=timeout, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError, AssertionError) as error:
            raise ClusterError(f"Cannot reach a Dask scheduler at {self._address}: {error}") from error
        self._changed_at = time.monotonic()
        self._problems: dict[str, WorkerProblem | None] = {}  # of each connected worker
        self._served: set[str] = set()  # now, or earlier in the run
        self._awaited: list[str] = []
        self._is_idle = True
        self._most_nodes: Counter[str] = Counter()  # at once, by class

    def tend(self, batches_left: Mapping[str, int], served: Collection[str]) -> None:
        self._served.update(served)
        self._awaited = [device for device, count in batches_left.items() if count and device not in served]
        self._is_idle = not any(batches_left.get(device) for device in served)

    def note_arrival(self, address: str, problem: WorkerProblem | None) -> None:
        self._problems[address], self._changed_at = problem, time.monotonic()

    def note_departure(self, address: str) -> None:
        self._problems.pop(address, None)
        self._changed_at = time.monotonic()

    def missing(self, device: str) -> str | None:
        """Gives up a class that no worker serves, with no hurry while other classes have work."""
        waited = time.monotonic() - self._changed_at
        problems = {address: problem for address, problem in self._problems.items() if problem}
        expects_more = device in self._served or not self._problems or not self._is_idle
        if waited < (self._patience if expects_more else min(self._patience, _STRAGGLER_SECONDS)):
            return None
        reasons = "".join(f"\n  {address}: {problem.reason}" for address, problem in problems.items())
        refused = [problem for problem in problems.values() if not problem.lacks_gpu]
        if device not in self._served and len(refused) < len(self._problems):
            return f"no worker at {self._address} serves the device class {device}{reasons}"
        if self._is_idle:
            raise ClusterError(
                f"The cluster at {self._address} has no usable {device} worker.{reasons}\n"
                f"Start one with: dask worker {self._address} --nthreads 4 --memory-limit 0"
            )
        return None

    def node_limit(self, device: str, nodes: Sequence[str]) -> NodeLimit | None:
        """Gives a worker that has left the time to come back."""
        count = len(set(nodes))
        self._most_nodes[device] = max(self._most_nodes[device], count)
        has_shrunk = count < self._most_nodes[device]
        patience = self._patience if has_shrunk else min(self._patience, _STRAGGLER_SECONDS)
        if not nodes or time.monotonic() - self._changed_at < patience:
            return None
        return NodeLimit(count, f"the cluster at {self._address} has {device} workers on {count}")

    def status(self) -> str:
        return f"waiting for a {' and a '.join(self._awaited)} worker" if self._awaited else ""

    def close(self) -> None:
        self.client.close()
