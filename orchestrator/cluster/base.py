"""What every cluster back end provides."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from distributed import Client

from orchestrator.planning.plan import Plan


class Problem(NamedTuple):
    """Why a worker cannot measure."""

    reason: str
    lacks_gpu: bool = False  # it works, but without the device that it was started for


class Cluster(ABC):
    """The constructor starts it, or raises ClusterError. The driver calls the rest from its main thread."""

    client: Client
    # Whether the driver has moved to the core that measurements on its node use last.
    pins_driver = False
    # Whether the workers were started for this run, so that it may move them between cores.
    owns_workers = True

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.tell: Callable[[str], None] = print  # The driver points this at its progress display.

    def tend(self, batches_left: Mapping[str, int], served: Collection[str]) -> None:  # noqa: B027
        """Called often, with the unfinished batches by device class and the classes that have a worker."""

    def note_arrival(self, address: str, problem: Problem | None) -> None:  # noqa: B027
        """A worker has connected and been examined."""

    def note_departure(self, address: str) -> None:  # noqa: B027
        """A worker has left the scheduler."""

    @abstractmethod
    def missing(self, device: str) -> str | None:
        """Asked of a class with no worker: why it will never have one, or None to go on waiting."""

    def status(self) -> str:
        """What it is waiting for, to show beside the progress."""
        return ""

    @abstractmethod
    def close(self) -> None: ...


def backend(kind: str) -> type[Cluster]:
    found: type[Cluster] = importlib.import_module(f"orchestrator.cluster.backends.{kind}").Kind
    return found


def start_cluster(plan: Plan) -> Cluster:
    return backend(plan.config.cluster.kind)(plan)
