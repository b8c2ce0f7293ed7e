"""The functions that run in a Dask worker. Arguments are pickled by us, so that Dask does not walk them."""

import pickle

from distributed import get_worker

import orchestrator
from orchestrator.errors import CancelledError, ClusterError
from orchestrator.measuring.batches import run_batch
from orchestrator.measuring.bench import Bench
from orchestrator.node.description import Node

# `dask worker --resources device:h100=1` makes a worker serve the class h100, and no other.
DEVICE_RESOURCE = "device:"

_benches: dict[str, Bench] = {}


def open_bench(run_id: str, version: str, pickled_workload: bytes, with_gpus: bool) -> tuple[Node, list[str]]:
    """The worker's node, and the device classes that it names for itself."""
    if version != orchestrator.__version__:
        raise ClusterError(f"it has kernel-orchestrator {orchestrator.__version__}, and the driver {version}")
    if run_id not in _benches:
        _benches[run_id] = Bench(run_id, pickle.loads(pickled_workload), with_gpus)
    resources = get_worker().state.total_resources
    classes = [name.removeprefix(DEVICE_RESOURCE) for name in resources if name.startswith(DEVICE_RESOURCE)]
    return _benches[run_id].node, classes


def measure_batch(run_id: str, pickled_task: bytes) -> bytes:
    if run_id not in _benches:
        raise CancelledError
    return pickle.dumps(run_batch(_benches[run_id], pickle.loads(pickled_task)))


def close_bench(run_id: str) -> None:
    if bench := _benches.pop(run_id, None):
        bench.close()
