"""A problem's arrays on a device, each between poisoned margins."""

import math
from collections.abc import Iterable

from orchestrator.devices.session import DeviceMemory, DeviceSession
from orchestrator.errors import PointError
from orchestrator.kinds.shared.arrays import StoredArray, StoredArrays
from orchestrator.kinds.shared.device_requests import DeviceCheck
from orchestrator.model.arguments import Argument

_MARGIN = 1 << 20
# Not the poison: an overrun that copies the NaN beyond an input would leave that unchanged.
_WRITABLE_MARGIN_BYTE = 0x5A


def _upload(session: DeviceSession, stored: StoredArray) -> DeviceMemory:
    memory = session.allocate(stored.layout.nbytes)
    memory.upload(stored.bytes()[: memory.size])
    return memory


class DeviceArray:
    def __init__(self, session: DeviceSession, argument: Argument, source: StoredArray | None) -> None:
        self.argument = argument
        self._whole = session.allocate(2 * _MARGIN + -(-argument.nbytes // 8) * 8)
        self.memory = self._whole.part(_MARGIN, argument.nbytes)
        self._margin_byte = argument.poison if argument.intent == "in" else _WRITABLE_MARGIN_BYTE
        self._whole.fill(self._margin_byte)
        self.original = _upload(session, source) if source else None
        self.reset()
        if argument.intent == "in":  # A checksum is enough to show that it stays unchanged.
            self.original, self._checksum = None, self._whole.checksum()

    def reset(self) -> None:
        if self.original is not None:
            self.memory.copy_from(self.original)
        elif self.argument.intent != "in":
            self.memory.fill(self.argument.poison)

    def verify(self) -> None:
        name, end = self.argument.name, _MARGIN + self.memory.size
        margins = {
            "before the start": self._whole.part(0, _MARGIN),
            "past the end": self._whole.part(end, self._whole.size - end),
        }
        for side, margin in margins.items():
            if not margin.is_filled_with(self._margin_byte):
                raise PointError(
                    "wrong", f"wrote {side} of '{name}': check its shape and dtype in the manifest"
                )
        if self.argument.intent == "in" and self._whole.checksum() != self._checksum:
            raise PointError("wrong", f"wrote to '{name}', whose intent is `in`: make it `inout` or `out`")


class DeviceProblem:
    """Points take turns with the same arrays, so that addresses are no part of a difference."""

    def __init__(self, session: DeviceSession, inputs: StoredArrays) -> None:
        self._session, self._inputs = session, inputs
        self._arrays: dict[Argument, DeviceArray] = {}
        self._expected: tuple[str, dict[str, DeviceMemory]] = ("", {})
        self.checks = 0

    def arrays(self, arguments: Iterable[Argument]) -> list[DeviceArray]:
        wanted = [argument for argument in arguments if argument.shape]
        if missing := [argument for argument in wanted if argument not in self._arrays]:
            # Scratch arrays whose shape follows a param would otherwise pile up.
            names = {argument.name for argument in missing}
            self._arrays = {a: array for a, array in self._arrays.items() if a.name not in names}
            for argument in missing:
                source = self._inputs.by_name[argument.name] if argument.has_contents else None
                self._arrays[argument] = DeviceArray(self._session, argument, source)
        return [self._arrays[argument] for argument in wanted]

    def judge(self, outputs: Iterable[Argument], check: DeviceCheck) -> float | None:
        """The largest error, if the device finds every output right. If not, they are sent to the host."""
        arrays = self.arrays(outputs)
        if check.expected and self._session.can_judge:
            errors = {a.argument.name: self._error(a, check.expected) for a in arrays}
            if all(error <= check.tolerances[name] for name, error in errors.items()):
                return max(errors.values(), default=math.nan)
        for array in arrays:
            kept = check.outputs.by_name[array.argument.name].bytes(writable=True)
            kept[: array.memory.size] = array.memory.download()
        return None

    def _error(self, output: DeviceArray, expected: StoredArrays) -> float:
        if self._expected[0] != expected.token:
            self._expected = (
                expected.token,
                {n: _upload(self._session, s) for n, s in expected.by_name.items()},
            )
        name = output.argument.name
        return output.memory.error_against(
            output.argument, self._expected[1][name], expected.by_name[name].layout
        )
