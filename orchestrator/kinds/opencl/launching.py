"""OpenCL kernels, in the child that owns the device."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import zip_longest
from typing import Any

import pyopencl as cl

from orchestrator.devices.opencl.session import OpenclSession
from orchestrator.devices.session import DeviceMemory, DeviceSession
from orchestrator.errors import PointError
from orchestrator.kinds.shared.arrays import as_scalar
from orchestrator.kinds.shared.device_code import DeviceCode
from orchestrator.kinds.shared.device_requests import DevicePoint
from orchestrator.model.calls import Launch


class OpenclKernels(DeviceCode):
    max_queued = 64

    @staticmethod
    def load(point: DevicePoint, session: DeviceSession) -> Any:
        assert isinstance(session, OpenclSession)
        program = cl.Program(session.context, session.context.devices, [point.image.read_bytes()])
        return program.build(list(point.details.options))

    def __init__(
        self, point: DevicePoint, session: DeviceSession, arrays: Mapping[str, DeviceMemory], loaded: Any
    ) -> None:
        super().__init__(point, session, arrays, loaded)
        assert isinstance(session, OpenclSession)
        values = {a.name: arrays[a.name].handle if a.shape else as_scalar(a) for a in point.call.arguments}
        self._launches = [_bound_launch(session, loaded, launch, values) for launch in point.call.launches]

    def launch(self) -> list[Any]:
        return [launch() for launch in self._launches]


def _bound_launch(
    session: OpenclSession, program: Any, launch: Launch, values: Mapping[str, Any]
) -> Callable[[], Any]:
    kernel = cl.Kernel(program, launch.entry)
    passed = [(name, values[name]) for name in launch.args]
    passed += [("shared_bytes", cl.LocalMemory(launch.shared_bytes))] if launch.shared_bytes else []
    if kernel.num_args != len(passed):
        given = ", ".join(name for name, _ in passed)
        raise PointError(
            "crashed", f"'{launch.entry}' takes {kernel.num_args} parameters; the manifest has {given}"
        )
    for index, (name, value) in enumerate(passed):
        try:
            kernel.set_arg(index, value)
        except cl.Error as error:
            problem = f"parameter {index + 1} of '{launch.entry}' does not take the manifest's '{name}'"
            raise PointError("crashed", f"{problem}: {error}") from None
    groups, block = zip(*zip_longest(launch.grid, launch.block, fillvalue=1), strict=True)
    work_items = tuple(count * length for count, length in zip(groups, block, strict=True))
    return partial(cl.enqueue_nd_range_kernel, session.queue, kernel, work_items, block)
