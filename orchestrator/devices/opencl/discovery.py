"""The devices that the OpenCL drivers list. Only children import this."""

import ctypes
import uuid
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyopencl as cl

from orchestrator.devices.base import Discovery
from orchestrator.digest import digest
from orchestrator.errors import PointError
from orchestrator.model.nodes import Device

_DEVICE_UUID = 0x106A  # CL_DEVICE_UUID_KHR


class Drivers:
    def discover(self) -> Discovery:
        devices = tuple(_by_description())
        if not devices:
            return Discovery((), "no OpenCL driver lists a device. For the CPU: apt install pocl-opencl-icd")
        return Discovery(
            devices, "" if any(d.kind == "gpu" for d in devices) else "no OpenCL driver lists a GPU"
        )


def find_device(wanted: Device) -> Any:
    """PyOpenCL's handle of this device or, if it has no `uuid`, of one of its model."""
    for device, handle in _by_description().items():
        if (device.name, device.driver) == (wanted.name, wanted.driver) and wanted.uuid in ("", device.uuid):
            return handle
    raise PointError("skipped", f"under this point's environment, no OpenCL driver lists the {wanted.name}")


def _by_description() -> dict[Device, Any]:
    """A driver that is registered twice lists its devices twice."""
    found: dict[str, tuple[Device, Any]] = {}
    for position, handle in _listed():
        driver = f"{handle.platform.name.strip()} {handle.driver_version.strip()}"
        is_cpu, name = bool(handle.type & cl.device_type.CPU), handle.name.strip()
        device = Device(
            name=name,
            uuid=_uuid(handle) or digest(driver, name, position),
            visible_as=f"OpenCL {len(found)}",
            # What GPU drivers report as their cache is not its last level.
            l2_bytes=handle.global_mem_cache_size if is_cpu else 0,
            memory=handle.global_mem_size,
            driver=driver,
            platform="opencl",
            kind="cpu" if is_cpu else "gpu",
            cycles_per_second=1e6 * handle.max_clock_frequency * handle.max_compute_units,
        )
        found.setdefault(device.uuid, (device, handle))
    return dict(found.values())


def _listed() -> Iterator[tuple[int, Any]]:
    with suppress(cl.LogicError):  # This is how the loader says that there is no driver.
        for platform in cl.get_platforms():
            with suppress(cl.Error):  # And how a driver says that it has no device.
                yield from enumerate(platform.get_devices(cl.device_type.CPU | cl.device_type.GPU))


def _uuid(handle: Any) -> str:
    """The one that CUDA gives the same card, so that both take the same lock. PyOpenCL cannot ask for it."""
    if "cl_khr_device_uuid" not in handle.extensions:
        return ""
    content, loader = ctypes.create_string_buffer(16), ctypes.CDLL(cl._cl.__file__)
    size = ctypes.c_size_t(len(content))
    failed = loader.clGetDeviceInfo(ctypes.c_void_p(handle.int_ptr), _DEVICE_UUID, size, content, None)
    return "" if failed else str(uuid.UUID(bytes=content.raw))
