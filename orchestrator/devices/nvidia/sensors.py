"""A GPU's clock, throttling and energy, where NVML answers."""

import time
from contextlib import suppress
from typing import Any

import pynvml

from orchestrator.devices.session import DeviceState, Sensors

_POWER_CAP = 0x4
_SLOWDOWNS = 0x8 | 0x20 | 0x40 | 0x80  # hardware, thermal in software and in hardware, power brake
_LOW_CLOCK = 0.75
_ENERGY_STEPS = 4
_ENERGY_PATIENCE_SECONDS = 2.0


class NvmlSensors(Sensors):
    def __init__(self, uuid: str) -> None:
        self._device, self._is_a_part, self._top_clock = None, False, 0
        with suppress(pynvml.NVMLError):
            pynvml.nvmlInit()
            self._device, self._is_a_part = _card(uuid)
            self._top_clock = pynvml.nvmlDeviceGetMaxClockInfo(self._device, pynvml.NVML_CLOCK_SM)

    def state(self) -> DeviceState:
        """Whether it is throttled, and its clock in MHz. A clock locked by the user is not throttled."""
        try:
            clock = pynvml.nvmlDeviceGetClockInfo(self._device, pynvml.NVML_CLOCK_SM)
            reasons = _clock_reasons(self._device)
        except pynvml.NVMLError:
            return DeviceState()
        is_capped = reasons & _POWER_CAP and clock < _LOW_CLOCK * self._top_clock
        return DeviceState(bool(reasons & _SLOWDOWNS or is_capped), float(clock))

    def watts(self) -> float | None:
        """The whole card's mean power over the next moments. Its energy counter moves in steps."""
        if self._is_a_part:  # Other users' work would be counted.
            return None
        steps: list[tuple[float, int]] = []
        deadline = time.monotonic() + _ENERGY_PATIENCE_SECONDS
        try:
            last = pynvml.nvmlDeviceGetTotalEnergyConsumption(self._device)
            while len(steps) < _ENERGY_STEPS and time.monotonic() < deadline:
                if (millijoules := pynvml.nvmlDeviceGetTotalEnergyConsumption(self._device)) != last:
                    steps.append((time.monotonic(), last := millijoules))
                time.sleep(0.001)
        except pynvml.NVMLError:
            return None
        # The first interval may have begun before the load did.
        return (steps[-1][1] - steps[1][1]) * 1e-3 / (steps[-1][0] - steps[1][0]) if len(steps) > 2 else None


def _card(uuid: str) -> tuple[Any, bool]:
    """NVML's handle of the whole card, and whether this UUID is of a MIG instance, which is part of it."""
    try:
        return pynvml.nvmlDeviceGetHandleByUUID(f"GPU-{uuid}"), False
    except pynvml.NVMLError:
        instance = pynvml.nvmlDeviceGetHandleByUUID(f"MIG-{uuid}")
        return pynvml.nvmlDeviceGetDeviceHandleFromMigDeviceHandle(instance), True


def _clock_reasons(card: Any) -> int:
    try:
        return int(pynvml.nvmlDeviceGetCurrentClocksEventReasons(card))
    except pynvml.NVMLError_FunctionNotFound:  # An older driver has only the name that CUDA 14 removes.
        former = getattr(pynvml, "nvmlDeviceGetCurrentClocksThrottleReasons", None)
        return int(former(card)) if former else 0
