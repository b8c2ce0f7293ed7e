"""The functions that run in a Dask worker. Values are pickled by us, so that Dask does not walk them."""

import asyncio
import errno
import os
import pickle
import socket
import traceback
from dataclasses import dataclass

from distributed import Worker, get_worker

from orchestrator.devices.cpu import cpus
from orchestrator.errors import CancelledError, PointError
from orchestrator.measuring.batches import run_batch
from orchestrator.measuring.bench import Bench
from orchestrator.model.calls import Workload
from orchestrator.model.nodes import Node

# `dask worker --resources device:h100=1` makes a worker serve the class h100, and no other.
DEVICE_RESOURCE = "device:"
_LEASE_CHECK_SECONDS = 2
_NODE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO, errno.ESTALE)

_benches: dict[str, Bench] = {}


@dataclass(frozen=True)
class Greeting:
    node: Node
    host: str
    cores: frozenset[int]
    classes: tuple[str, ...]  # that it names for itself
    has_memory_limit: bool


def open_bench(run_id: str, pickled_workload: bytes, device_kinds: list[str], is_ours: bool) -> bytes:
    """The bench stays open for as long as the driver holds this task's future."""
    worker = get_worker()
    workload: Workload = pickle.loads(pickled_workload)
    resources = worker.state.total_resources
    classes = tuple(
        name.removeprefix(DEVICE_RESOURCE) for name in resources if name.startswith(DEVICE_RESOURCE)
    )
    close_bench(run_id)
    bench = _benches[run_id] = Bench(run_id, workload, "gpu" in device_kinds)
    worker.loop.add_callback(_close_when_released, worker, worker.get_current_task(), run_id, bench)
    if is_ours and worker.nanny:
        os.setpgid(0, 0)  # Ctrl-C is for the driver, which then ends its worker processes in good order.
    if is_ours and "cpu" in device_kinds and not workload.measure.share_node:
        cpus.keep_off_measuring_cores()
    cores, is_limited = frozenset(cpus.allowed_cores()), bool(worker.memory_manager.memory_limit)
    return pickle.dumps(Greeting(bench.node, socket.gethostname(), cores, classes, is_limited))


def bench_of(run_id: str) -> Bench:
    if run_id not in _benches:
        raise CancelledError
    return _benches[run_id]


def measure_batch(run_id: str, pickled_task: bytes) -> bytes:
    """A pickled BatchResult; or an error of the batch, of the node, or of a bench that has closed."""
    try:
        return pickle.dumps(run_batch(bench_of(run_id), pickle.loads(pickled_task)))
    except Exception as error:
        if run_id not in _benches or isinstance(error, CancelledError):
            return pickle.dumps(CancelledError())
        if isinstance(error, OSError) and error.errno in _NODE_FAULTS:
            return pickle.dumps(error)
        trace = "".join(traceback.format_exception(error, limit=-3))
        return pickle.dumps(PointError("crashed", f"the worker failed, not the kernel:\n{trace}"))


def close_bench(run_id: str) -> None:
    if bench := _benches.pop(run_id, None):
        bench.close()


async def _close_when_released(worker: Worker, key: object, run_id: str, bench: Bench) -> None:
    """The scheduler releases a client's tasks when it vanishes, so a killed driver leaves no children."""
    while key in worker.state.tasks and _benches.get(run_id) is bench:
        await asyncio.sleep(_LEASE_CHECK_SECONDS)
    if _benches.get(run_id) is bench:
        await asyncio.to_thread(close_bench, run_id)
