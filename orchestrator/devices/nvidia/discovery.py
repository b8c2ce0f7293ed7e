"""The GPUs that this process may use, as the CUDA driver lists them. No context is created."""

import ctypes
import os
import uuid

from orchestrator.model.nodes import Device

_L2_SIZE, _MAJOR, _MINOR = 38, 75, 76  # CUdevice_attribute


def find_gpus() -> tuple[tuple[Device, ...], str]:
    """The GPUs, and why there are none if there are none."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return (), "no GPU: no NVIDIA driver is installed"
    count = ctypes.c_int()
    if status := driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)):
        reason = ctypes.c_char_p()
        driver.cuGetErrorString(status, ctypes.byref(reason))
        return (), f"no GPU: {(reason.value or b'the CUDA driver failed to start').decode()}"
    gpus = tuple(_describe(driver, index) for index in range(count.value))
    return gpus, "" if gpus else "no GPU is visible"


def _describe(driver: ctypes.CDLL, index: int) -> Device:
    device, version, memory = ctypes.c_int(), ctypes.c_int(), ctypes.c_size_t()
    name, identifier = ctypes.create_string_buffer(256), ctypes.create_string_buffer(16)
    driver.cuDeviceGet(ctypes.byref(device), index)
    driver.cuDeviceGetName(name, len(name), device)
    driver.cuDeviceGetUuid_v2(identifier, device)
    driver.cuDeviceTotalMem_v2(ctypes.byref(memory), device)
    driver.cuDriverGetVersion(ctypes.byref(version))

    def attribute(code: int) -> int:
        value = ctypes.c_int()
        driver.cuDeviceGetAttribute(ctypes.byref(value), code, device)
        return value.value

    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return Device(
        name.value.decode(),
        str(uuid.UUID(bytes=identifier.raw)),
        visible.split(",")[index] if visible else str(index),
        f"{attribute(_MAJOR)}.{attribute(_MINOR)}",
        attribute(_L2_SIZE),
        memory.value,
        f"CUDA {version.value // 1000}.{version.value % 1000 // 10}",
        target=f"sm_{attribute(_MAJOR)}{attribute(_MINOR)}",
    )
