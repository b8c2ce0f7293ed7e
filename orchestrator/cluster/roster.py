"""The workers that are ready for this run."""

import pickle
import socket
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from distributed import Client, Future

import orchestrator
from orchestrator.cluster import tasks
from orchestrator.node.description import Node
from orchestrator.planning.calls import BuildSpec
from orchestrator.planning.plan import Plan

_REFRESH_SECONDS = 0.5
_CLOSE_SECONDS = 10


@dataclass(eq=False)
class Worker:
    address: str
    threads: int
    node: Node
    devices: list[str]
    builds: set[BuildSpec] = field(default_factory=set)  # that it has been asked for

    @property
    def is_on_driver_node(self) -> bool:
        return self.node.name.partition(".")[0] == socket.gethostname().partition(".")[0]


class Roster:
    def __init__(
        self, client: Client, plan: Plan, wake: Callable[[Future], None], tell: Callable[[str], None]
    ) -> None:
        self.run_id = uuid.uuid4().hex
        self.workers: dict[str, Worker] = {}
        self._client, self._wake, self._tell = client, wake, tell
        self._workload = pickle.dumps(plan.workload)
        self._with_gpus = any(plan.workload.device_kinds[device] == "gpu" for device in plan.devices)
        self._threads: dict[str, int] = {}
        self._opening: dict[str, Future] = {}
        self._refused: set[str] = set()
        self._refreshed = -_REFRESH_SECONDS

    @property
    def is_settled(self) -> bool:
        """Every connected worker has said which classes it serves."""
        return not self._opening

    def serving(self, device: str) -> list[Worker]:
        return [worker for worker in self.workers.values() if device in worker.devices]

    def refresh(self) -> None:
        if time.monotonic() - self._refreshed >= _REFRESH_SECONDS:
            self._refreshed = time.monotonic()
            self._threads = self._client.nthreads()
            self.workers = {address: w for address, w in self.workers.items() if address in self._threads}
            self._opening = {address: f for address, f in self._opening.items() if address in self._threads}
            for address in self._threads.keys() - {*self.workers, *self._opening, *self._refused}:
                self._open(address)
        for address in [address for address, future in self._opening.items() if future.done()]:
            self._admit(address, self._opening.pop(address))

    def close(self) -> None:
        """Ends the run's children on every worker, whatever they are doing."""
        with suppress(OSError, TimeoutError):
            closing = {"on_error": "ignore", "callback_timeout": _CLOSE_SECONDS, "asynchronous": False}
            self._client.sync(self._client._run, tasks.close_bench, self.run_id, **closing)

    def _open(self, address: str) -> None:
        arguments = (self.run_id, orchestrator.__version__, self._workload, self._with_gpus)
        self._opening[address] = self._client.submit(
            tasks.open_bench, *arguments, workers=[address], pure=False
        )
        self._opening[address].add_done_callback(self._wake)

    def _admit(self, address: str, opened: Future) -> None:
        try:
            node, classes = opened.result(_CLOSE_SECONDS)
        except Exception as error:
            self._refused.add(address)
            self._tell(f"Not using the worker {address}: {error}")
            return
        devices = classes or ["cpu", *(["gpu"] if node.gpus else [])]
        self.workers[address] = Worker(address, self._threads[address], node, devices)
