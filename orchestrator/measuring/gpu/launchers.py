"""Turns a job into a function that queues one call of it."""

import ctypes
import os
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import cupy
import numpy as np
from cuda.bindings import driver

from orchestrator.errors import PointError
from orchestrator.measuring.gpu.requests import GpuJob
from orchestrator.measuring.user_code import load_function
from orchestrator.model.calls import Launch

_MAX_DYNAMIC_SHARED_BYTES = 8  # CUfunction_attribute
_CANNOT_LOAD = (
    "NO_BINARY_FOR_GPU",
    "INVALID_PTX",
    "UNSUPPORTED_PTX_VERSION",
    "INVALID_SOURCE",
    "INVALID_IMAGE",
)


def launcher(job: GpuJob, values: Mapping[str, Any]) -> Callable[[], object]:
    if job.kind == "python":
        os.chdir(job.image.parent)
        return partial(
            load_function(job.image, job.call.entry), **{name: values[name] for name in job.call.passed}
        )
    launches = [_bound_launch(job, launch, values) for launch in job.call.launches]

    def launch_all() -> None:
        for launch in launches:
            launch()

    return launch_all


def host_entry_timer(job: GpuJob, values: Mapping[str, Any]) -> Callable[[int], float]:
    """Seconds for some calls of a host entry, by the host's clock: it may use any stream, or wait."""
    loop = ctypes.CDLL(str(job.loop)).timed_calls
    loop.restype = ctypes.c_double
    scalars = {a.name: np.array(values[a.name]) for a in job.call.arguments if not a.shape}
    addresses = [scalars[n].ctypes.data if n in scalars else value.data.ptr for n, value in values.items()]
    entry, synchronize = (
        ctypes.CDLL(str(job.image))[job.call.entry],
        ctypes.CDLL("libcuda.so.1").cuCtxSynchronize,
    )

    def time_calls(calls: int, keep_alive: object = scalars) -> float:
        return float(
            loop(entry, (ctypes.c_void_p * len(addresses))(*addresses), ctypes.c_long(calls), synchronize)
        )

    return time_calls


@lru_cache(maxsize=128)
def _module(image: Path) -> Any:
    module = cupy.cuda.function.Module()
    module.load(image.read_bytes() + b"\0")
    return module


def _bound_launch(job: GpuJob, launch: Launch, values: Mapping[str, Any]) -> Callable[[], None]:
    try:
        function = _module(job.image).get_function(job.symbols[launch.entry])
    except cupy.cuda.driver.CUDADriverError as error:
        if any(code in str(error) for code in _CANNOT_LOAD):
            gpu = f"{job.gpu.name} ({job.gpu.target})"
            raise PointError("skipped", f"this {gpu} cannot run code for {job.target}: {error}") from None
        raise
    arguments = tuple(values[name] for name in launch.args)
    _require_signature(function, launch, arguments)
    if launch.shared_bytes:
        try:
            cupy.cuda.driver.funcSetAttribute(function.ptr, _MAX_DYNAMIC_SHARED_BYTES, launch.shared_bytes)
        except cupy.cuda.driver.CUDADriverError:
            raise PointError(
                "crashed", f"this GPU cannot give a block {launch.shared_bytes:,} shared bytes"
            ) from None
    return partial(function, launch.grid, launch.block, arguments, launch.shared_bytes)


def _require_signature(function: Any, launch: Launch, arguments: tuple[Any, ...]) -> None:
    """A launch with the wrong parameters would read whatever lies beside them."""
    sizes: list[int] = []
    try:
        while not (info := driver.cuFuncGetParamInfo(function.ptr, len(sizes)))[0]:
            sizes.append(info[2])
    except RuntimeError:  # Drivers before CUDA 12.4 cannot say.
        return
    given = [8 if isinstance(value, cupy.ndarray) else value.itemsize for value in arguments]
    if sizes != given:
        passed = ", ".join(f"{name} ({size})" for name, size in zip(launch.args, given, strict=True))
        raise PointError(
            "crashed", f"'{launch.entry}' takes parameters of {sizes} bytes; the manifest has {passed}"
        )
