"""A problem's arrays on the device, each between poisoned margins."""

from collections.abc import Iterable, Mapping
from typing import Any

import cupy
import numpy as np

from orchestrator.errors import PointError
from orchestrator.measuring.arrays import StoredArray, as_array, as_scalar
from orchestrator.measuring.gpu.requests import Expected
from orchestrator.planning.arguments import Argument

_MARGIN = 1 << 20


def _upload(stored: StoredArray) -> Any:
    raw = cupy.empty(stored.layout.nbytes, np.uint8)
    raw.set(stored.bytes()[: raw.size])
    return raw


class _Buffer:
    def __init__(self, argument: Argument, source: StoredArray | None) -> None:
        self.argument = argument
        self._whole = cupy.empty(2 * _MARGIN + -(-argument.nbytes // 8) * 8, np.uint8)
        self.raw = self._whole[_MARGIN : _MARGIN + argument.nbytes]
        self._fill(self._whole)
        self.original = _upload(source) if source else None
        self.reset()
        if argument.intent == "in":  # A checksum is enough to show that it stays unchanged.
            self.original, self._checksum = None, self._sum()

    def reset(self) -> None:
        if self.original is not None:
            self.raw.data.copy_from_device_async(self.original.data, self.raw.size)
        elif self.argument.intent != "in":
            self._fill(self.raw)

    def verify(self) -> None:
        name, poison = self.argument.name, self.argument.poison
        margins = {
            "before the start": self._whole[:_MARGIN],
            "past the end": self._whole[_MARGIN + self.raw.size :],
        }
        for side, margin in margins.items():
            if (margin != poison).any():
                raise PointError(
                    "wrong", f"wrote {side} of '{name}': check its shape and dtype in the manifest"
                )
        if self.argument.intent == "in" and self._sum() != self._checksum:
            raise PointError("wrong", f"wrote to '{name}', whose intent is `in`: make it `inout` or `out`")

    def _fill(self, raw: Any) -> None:
        raw.data.memset_async(self.argument.poison, raw.size)

    def _sum(self) -> int:
        return int(self._whole.view(np.uint64).sum())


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

    def expected(self, expected: Expected) -> dict[str, Any]:
        if self._expected[0] != expected.token:
            arrays = {name: as_array(s.layout, _upload(s)) for name, s in expected.arrays.items()}
            self._expected = (expected.token, arrays)
        return self._expected[1]
