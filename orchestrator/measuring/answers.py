"""The right answer to a problem, from its reference or its baseline, and how much passing it shows."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from orchestrator.errors import WrongOutputError
from orchestrator.kinds.shared.arrays import ArraySet, as_array
from orchestrator.kinds.shared.frameworks import original_dtype
from orchestrator.kinds.shared.returned import matched, shaped_like
from orchestrator.measuring.checking import Expectation, check_outputs
from orchestrator.model.arguments import DTYPES, Argument
from orchestrator.model.calls import Call

_ASK = "Give the inputs a `range` or `distribution` under which it would not"


@dataclass(frozen=True)
class Check:
    """An answer under one point's tolerances."""

    expectations: Mapping[str, Expectation]
    weakness: str  # a caveat, if a kernel that does no work would pass

    def error_of(self, call: Call, outputs: ArraySet, returned: Mapping[str, Any]) -> float:
        """The relative error of a call's results. Raises WrongOutputError if it is too large."""
        return check_outputs(
            outputs.arrays if call.outputs else self._of_returned(returned), self.expectations
        )

    def _of_returned(self, returned: Mapping[str, Any]) -> dict[str, Any]:
        """A function's results under the answer's names."""
        parts = matched(returned, list(self.expectations))
        if parts.keys() != self.expectations.keys():
            given = ", ".join(returned) or "no numbers"
            raise WrongOutputError(f"it returned {given}, not {', '.join(self.expectations)}", np.nan)
        return {
            name: shaped_like(part, name, self.expectations[name].values.shape)
            for name, part in parts.items()
        }


@dataclass
class Answer:
    inputs: ArraySet
    outputs: ArraySet
    returned: Mapping[str, np.ndarray] = field(default_factory=dict)  # for a kernel with no output arrays
    of_other_inputs: Mapping[str, np.ndarray] = field(default_factory=dict)  # known only for single values
    _checks: dict[object, Check] = field(default_factory=dict)

    @cached_property
    def for_device(self) -> ArraySet:
        """The right values in shared memory. Returned ones are there only if all are floats."""
        if not self.returned or any(values.dtype.kind != "f" for values in self.returned.values()):
            return self.outputs
        arrays = ArraySet(
            Argument(name, "float64" if v.itemsize > 4 else "float32", "in", v.shape, v.shape[-1])
            for name, v in self.returned.items()
        )
        for name, stored in arrays.items():
            as_array(stored.layout, stored.bytes(writable=True))[...] = self.returned[name]
        return arrays

    def check_for(self, call: Call) -> Check:
        if (key := (call.tolerance, call.element_tolerance)) not in self._checks:
            expectations = self._expectations(call)
            self._checks[key] = Check(expectations, self._weakness(call, expectations))
        return self._checks[key]

    def agrees_with(self, other: "Answer", call: Call) -> bool:
        with suppress(WrongOutputError):
            self.check_for(call).error_of(call, other.outputs, other.returned)
            return True
        return False

    def _expectations(self, call: Call) -> dict[str, Expectation]:
        tolerances = call.tolerance, call.element_tolerance
        found = {
            name: Expectation(name, v, _dtype_of(v, call), *tolerances) for name, v in self.returned.items()
        }
        for output in call.outputs:
            before = self.inputs.arrays[output.name] if output.intent == "inout" else None
            values = self.outputs.arrays[output.name]
            found[output.name] = Expectation(output.name, values, output.dtype, *tolerances, before)
        return found

    def _weakness(self, call: Call, expectations: Mapping[str, Expectation]) -> str:
        """It takes a short cut for every output to make a check weak."""
        short_cuts = [self._short_cut(call, expectation) for expectation in expectations.values()]
        if not (short_cuts and all(short_cuts)):
            return ""
        ask = "Have `inputs` make values for which it would not" if call.make_args else _ASK
        return f"weak check: {' and '.join(dict.fromkeys(short_cuts))} would pass. {ask}"

    def _short_cut(self, call: Call, expectation: Expectation) -> str:
        name, right = expectation.name, expectation.values
        inputs = sorted(
            (
                a
                for a in call.arguments
                if a.shape == right.shape and (call.make_args or a.intent in ("in", "inout"))
            ),
            key=lambda a: a.name != name,
        )
        for source in inputs:
            if source.name in self.inputs and expectation.passes(self.inputs.arrays[source.name]):
                return "doing nothing" if source.name == name else f"copying '{source.name}' to '{name}'"
        constant = np.broadcast_to(right.flat[0], right.shape) if right.size > 1 else None
        if call.has_random_input and constant is not None and expectation.passes(constant):
            return f"filling '{name}' with one value"
        if name in self.of_other_inputs and expectation.passes(self.of_other_inputs[name]):
            return f"the '{name}' of other inputs"
        if expectation.is_mostly_too_small():
            return f"0 for most values of '{name}'"
        return ""


def _dtype_of(values: np.ndarray, call: Call) -> str:
    """That whose tolerance suits a returned value, which is no more exact than the arrays behind it."""
    if values.dtype.kind not in "fc":
        return "int64"
    dtypes = [own if (own := original_dtype(values)) in DTYPES else "float64"]
    # Values are only stored as float8. Their arithmetic is done in a wider type.
    dtypes += [a.dtype for a in call.arguments if a.shape and not a.dtype.startswith("float8")]
    return max(dtypes, key=lambda dtype: DTYPES[dtype].tolerance)
