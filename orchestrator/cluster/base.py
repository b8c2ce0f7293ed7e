"""What every cluster back end provides."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping

from distributed import Client

from orchestrator.planning.plan import Plan


class Cluster(ABC):
    """The constructor starts it, or raises ClusterError. The driver calls the rest from its main thread."""

    client: Client
    # Whether the driver has moved to the core that measurements on its node use last.
    pins_driver = False

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def tend(self, batches_left: Mapping[str, int], served: Collection[str]) -> None:  # noqa: B027
        """Called often, with the unfinished batches by device class and the classes that have a worker."""

    @abstractmethod
    def missing(self, device: str) -> str | None:
        """Asked of a class with no worker: why it will never have one, or None to go on waiting."""

    def status(self) -> str:
        """What it is waiting for, to show beside the progress."""
        return ""

    @abstractmethod
    def close(self) -> None: ...


def start_cluster(plan: Plan) -> Cluster:
    cluster: Cluster = importlib.import_module(
        f"orchestrator.cluster.backends.{plan.config.cluster.kind}"
    ).Kind(plan)
    return cluster
