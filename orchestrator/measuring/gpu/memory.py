"""A problem's arrays on the device, each between poisoned margins."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import cupy
import numpy as np

from orchestrator.errors import PointError
from orchestrator.measuring.arrays import StoredArray, as_array, as_scalar
from orchestrator.measuring.checking import allowed_error, check_outputs
from orchestrator.measuring.gpu import inspection
from orchestrator.measuring.gpu.requests import Expected
from orchestrator.model.arguments import Argument
from orchestrator.model.calls import Call

_MARGIN = 1 << 20
# Not the poison: an overrun that copies the NaN beyond an input would leave that unchanged.
_WRITABLE_MARGIN_BYTE = 0x5A


def _upload(stored: StoredArray) -> Any:
    raw = cupy.empty(stored.layout.nbytes, np.uint8)
    raw.set(stored.bytes()[: raw.size])
    return raw


class _Buffer:
    def __init__(self, argument: Argument, source: StoredArray | None) -> None:
        self.argument = argument
        self._whole = cupy.empty(2 * _MARGIN + -(-argument.nbytes // 8) * 8, np.uint8)
        self.raw = self._whole[_MARGIN : _MARGIN + argument.nbytes]
        self._margin_byte = argument.poison if argument.intent == "in" else _WRITABLE_MARGIN_BYTE
        self._whole.data.memset_async(self._margin_byte, self._whole.size)
        self.original = _upload(source) if source else None
        self.reset()
        if argument.intent == "in":  # A checksum is enough to show that it stays unchanged.
            self.original, self._checksum = None, self._sum()

    def reset(self) -> None:
        if self.original is not None:
            self.raw.data.copy_from_device_async(self.original.data, self.raw.size)
        elif self.argument.intent != "in":
            self.raw.data.memset_async(self.argument.poison, self.raw.size)

    def verify(self) -> None:
        name = self.argument.name
        margins = {
            "before the start": self._whole[:_MARGIN],
            "past the end": self._whole[_MARGIN + self.raw.size :],
        }
        for side, margin in margins.items():
            if not inspection.is_filled_with(margin, self._margin_byte):
                raise PointError(
                    "wrong", f"wrote {side} of '{name}': check its shape and dtype in the manifest"
                )
        if self.argument.intent == "in" and self._sum() != self._checksum:
            raise PointError("wrong", f"wrote to '{name}', whose intent is `in`: make it `inout` or `out`")

    def _sum(self) -> int:
        return inspection.checksum(self._whole)


class DeviceProblem:
    """Points take turns with the same buffers, so that addresses are no part of a difference."""

    def __init__(self, inputs: Mapping[str, StoredArray]) -> None:
        self._inputs = inputs
        self._buffers: dict[Argument, _Buffer] = {}
        self._expected: tuple[str, dict[str, Any]] = ("", {})

    def buffers(self, arguments: Iterable[Argument]) -> list[_Buffer]:
        arrays = [argument for argument in arguments if argument.shape]
        if missing := [argument for argument in arrays if argument not in self._buffers]:
            # Scratch arrays whose shape follows a param would otherwise pile up.
            names = {argument.name for argument in missing}
            self._buffers = {a: buffer for a, buffer in self._buffers.items() if a.name not in names}
            self._buffers |= {
                a: _Buffer(a, self._inputs[a.name] if a.has_contents else None) for a in missing
            }
        return [self._buffers[argument] for argument in arrays]

    def values(self, arguments: tuple[Argument, ...]) -> dict[str, Any]:
        arrays = {b.argument.name: as_array(b.argument, b.raw) for b in self.buffers(arguments)}
        return {a.name: arrays[a.name] if a.shape else as_scalar(a) for a in arguments}

    def check(self, call: Call, expected: Expected | None) -> float:
        """The largest error of any output. Raises WrongOutputError."""
        outputs = [buffer for buffer in self.buffers(call.arguments) if buffer.argument.is_output]
        if expected:
            if self._expected[0] != expected.token:
                self._expected = (expected.token, {n: _upload(s) for n, s in expected.arrays.items()})
            errors = {b.argument: self._quick_error(b, expected) for b in outputs}
            if all(error <= allowed_error(a.dtype, call.tolerance) for a, error in errors.items()):
                return max(errors.values(), default=math.nan)
        actual = {b.argument.name: as_array(b.argument, b.raw.get()) for b in outputs}
        wanted = {name: stored.array() for name, stored in expected.arrays.items()} if expected else None
        return check_outputs(actual, wanted, call.tolerance)

    def _quick_error(self, output: _Buffer, expected: Expected) -> float:
        name = output.argument.name
        return inspection.quick_error(
            output.argument, output.raw, expected.arrays[name].layout, self._expected[1][name]
        )
