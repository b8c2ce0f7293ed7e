"""What is stored about a node."""

import os
import platform
import socket
from collections.abc import Sequence

from orchestrator.devices.cpu import cpus
from orchestrator.model.nodes import Device, Node

# Other variables can hold secrets, so they are never stored.
_TIMING_VARIABLES = (
    *("OMP_", "GOMP_", "KMP_", "ACC_", "MALLOC_", "GLIBC_TUNABLES", "LD_PRELOAD", "DPCPP_CPU_", "POCL_"),
    *("ONEAPI_DEVICE_SELECTOR", "CUDA_LAUNCH_BLOCKING", "CUDA_FORCE_PTX_JIT"),
    *("MKL_", "OPENBLAS_", "BLIS_", "FLEXIBLAS", "NUMBA_", "NPY_"),
    *("CUDA_DEVICE_MAX_CONNECTIONS", "CUPY_ACCELERATORS", "CUPY_TF32", "NVIDIA_TF32_OVERRIDE"),
)
# The first is Dask's own tuning of its workers; each point sets the others.
_NOT_INHERITED = (
    "MALLOC_TRIM_THRESHOLD_",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "OMP_THREAD_LIMIT",
)


def inherited_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}


def describe_node(devices: Sequence[Device] = (), no_gpu_reason: str = "") -> Node:
    cores = cpus.allowed_cores()
    physical = len(cpus.physical_cores(cores))
    gpus: dict[str, Device] = {}
    for device in devices:
        if device.kind == "gpu":
            gpus.setdefault(device.uuid, device)
    return Node(
        name=os.environ.get("SLURMD_NODENAME") or socket.gethostname(),
        cpu=cpus.cpu_model(),
        cores=len(cores),
        physical_cores=physical,
        caches=cpus.cache_sizes(cores[-1]),
        memory=os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
        governor=cpus.governor(cores[-1]),
        turbo=cpus.turbo(),
        smt=physical < len(cores),
        system=f"{platform.system()} {platform.release()} {platform.machine()}",
        gpus=tuple(gpus.values()),
        devices=tuple(devices),
        no_gpu_reason="" if gpus else no_gpu_reason,
        env={
            name: value
            for name, value in inherited_environment().items()
            if name.startswith(_TIMING_VARIABLES)
        },
    )
