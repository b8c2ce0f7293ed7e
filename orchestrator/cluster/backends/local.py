"""The embedded cluster: this machine's cores and GPUs. Several workers talk over TLS on loopback."""

import logging
from collections.abc import Collection, Mapping
from typing import Any

import dask.config
from distributed import Client, LocalCluster, Worker
from distributed.comm import inproc

from orchestrator.cluster.base import Cluster
from orchestrator.cluster.quiet import QUIET_DASK, silence_dask_log, worker_threads
from orchestrator.cluster.security import temporary_security
from orchestrator.devices.cpu import cpus
from orchestrator.errors import ClusterError
from orchestrator.model.nodes import Node
from orchestrator.planning.plan import Plan

_LOOPBACK = "127.0.0.1"


class _InProcessWorker(Worker):
    """Keeps its HTTP server on loopback. LocalCluster takes an address for it only along with a dashboard."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options["dashboard_address"] = f"{_LOOPBACK}:0"
        super().__init__(*arguments, **options)


class EmbeddedCluster(Cluster):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        workers = plan.config.cluster.workers
        self._has_worker = False
        self._no_gpu_reason = "no GPU on this node"
        dask.config.set(QUIET_DASK)
        silence_dask_log()
        # Kernels run in children, so one worker needs no process of its own, and then no socket either.
        security = temporary_security() if workers > 1 else None
        inproc.global_manager._ip = _LOOPBACK  # Dask would look for a route to the internet, to name itself.
        self._cluster = LocalCluster(
            n_workers=workers,
            threads_per_worker=worker_threads(),
            processes=workers > 1,
            protocol="tls://" if security else "inproc://",
            host=_LOOPBACK if security else None,
            security=security,
            # Dask listens here even with no dashboard.
            dashboard_address=f"{_LOOPBACK}:0",
            worker_class=None if security else _InProcessWorker,
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        )
        self.client = Client(self._cluster, security=security, set_as_default=False)
        times_cpus = any(plan.workload.device_kinds[device] == "cpu" for device in plan.devices)
        self.pins_driver = times_cpus and not plan.config.measure.share_node
        if self.pins_driver:
            cpus.keep_off_measuring_cores()

    def tend(self, batches_left: Mapping[str, int], served: Collection[str]) -> None:
        self._has_worker = bool(served)

    def note_node(self, node: Node) -> None:
        self._no_gpu_reason = node.no_gpu_reason or self._no_gpu_reason

    def missing(self, device: str) -> str | None:
        if not self._has_worker:
            raise ClusterError("The embedded cluster has no usable worker")
        if device == "gpu":
            return self._no_gpu_reason
        return f"cluster=local has the device classes cpu and gpu, not {device}"

    def close(self) -> None:
        self.client.close()
        self._cluster.close()
        cpus.return_to_all_cores()
