"""CUDA kernels, in the child that owns the GPU. CuPy loads and launches them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import cupy
from cuda.bindings import driver

from orchestrator.devices.nvidia.targets import why_not_loaded
from orchestrator.devices.session import DeviceMemory, DeviceSession
from orchestrator.errors import PointError
from orchestrator.kinds.shared.arrays import as_scalar
from orchestrator.kinds.shared.device_code import DeviceCode
from orchestrator.kinds.shared.device_requests import DevicePoint
from orchestrator.model.calls import Launch

_MAX_DYNAMIC_SHARED_BYTES = 8  # CUfunction_attribute
_CANNOT_LOAD = (
    "NO_BINARY_FOR_GPU",
    "INVALID_PTX",
    "UNSUPPORTED_PTX_VERSION",
    "INVALID_SOURCE",
    "INVALID_IMAGE",
)


class CudaKernels(DeviceCode):
    @staticmethod
    def load(point: DevicePoint, session: DeviceSession) -> dict[str, Any]:
        """Its kernels by entry, in a module of their own."""
        module = cupy.cuda.function.Module()
        try:
            module.load(point.image.read_bytes() + b"\0")
            return {entry: module.get_function(symbol) for entry, symbol in point.details.symbols.items()}
        except cupy.cuda.driver.CUDADriverError as error:
            if any(code in str(error) for code in _CANNOT_LOAD):
                why = why_not_loaded(str(error), point.image.read_bytes(), point.details.target, point.device)
                raise PointError("skipped", why) from None
            raise

    def __init__(
        self, point: DevicePoint, session: DeviceSession, arrays: Mapping[str, DeviceMemory], loaded: Any
    ) -> None:
        super().__init__(point, session, arrays, loaded)
        values = {a.name: arrays[a.name].handle if a.shape else as_scalar(a) for a in point.call.arguments}
        self._launches = [_bound_launch(loaded[each.entry], each, values) for each in point.call.launches]

    def launch(self) -> None:
        for launch in self._launches:
            launch()


def _bound_launch(function: Any, launch: Launch, values: Mapping[str, Any]) -> Callable[[], None]:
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
