"""Compares outputs with expected values."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from orchestrator.errors import WrongOutputError
from orchestrator.model.arguments import DTYPES, INTEGER_POISON

_CHUNK = 1 << 16


def check_outputs(
    outputs: Mapping[str, Any],
    expected: Mapping[str, Any] | None,
    tolerance: float | None,
) -> float:
    """The largest relative L2 error; NaN if nothing is expected. Raises WrongOutputError."""
    errors = []
    for name, actual in outputs.items():
        error = math.nan if expected is None else relative_error(actual, expected[name])
        if math.isnan(error) and actual.dtype.kind in "fc" and (count := int(np.isnan(actual).sum())):
            cause = "never written, or computed from memory outside an input"
            raise WrongOutputError(
                f"{count:,} of the {actual.size:,} values of '{name}' are NaN: {cause}", error
            )
        if expected is None and _is_integer_poison(actual):
            raise WrongOutputError(f"'{name}' was never written", error)
        allowed = allowed_error(actual.dtype.name, tolerance)
        if expected is not None and not error <= allowed:
            summary = f"'{name}' has a relative error of {error:.3g}, above the tolerance of {allowed:g}"
            raise WrongOutputError(f"{summary}; {_worst_value(actual, expected[name])}", error)
        errors.append(error)
    return max(errors, default=math.nan)


def _is_integer_poison(values: Any) -> bool:
    """A single byte can be the poison by right."""
    if values.dtype.kind not in "iu" or values.nbytes < 4:
        return False
    return bool((values == np.full(values.itemsize, INTEGER_POISON, np.uint8).view(values.dtype)[0]).all())


def allowed_error(dtype: str, tolerance: float | None) -> float:
    return DTYPES[dtype].tolerance if tolerance is None else tolerance


def relative_error(actual: Any, expected: Any) -> float:
    """‖actual − expected‖ / ‖expected‖, which is infinite if only the expected values are all zero."""
    with np.errstate(all="ignore"):
        distance, size = _norms(actual, expected, 1.0)
        if not 1e-140 < size < 1e140 or math.isinf(distance):  # Squares of such values underflow or overflow.
            finite = (np.abs(np.where(np.isfinite(e), e, 0)).max() for _, e in _chunks(actual, expected))
            distance, size = _norms(actual, expected, max(map(float, finite), default=0.0) or 1.0, True)
    if distance == 0:  # Large integers can differ by less than a float resolves.
        return 0.0 if actual.dtype.kind in "fc" or bool((actual == expected).all()) else 2.0**-63
    return distance / size if size else math.inf * distance


def _norms(actual: Any, expected: Any, scale: float, careful: bool = False) -> tuple[float, float]:
    distance = size = 0.0
    for got, wanted in _chunks(actual, expected):
        difference = got - wanted
        if careful:  # An infinity is right where one is expected.
            difference = np.where(got == wanted, 0, difference) / scale
            wanted = np.where(np.isinf(wanted), 0, wanted) / scale
        distance += _sum_of_squares(difference)
        size += _sum_of_squares(wanted)
    return math.sqrt(distance), math.sqrt(size)


def _sum_of_squares(values: Any) -> float:
    flat = (np.abs(values) if values.dtype.kind == "c" else values).ravel()
    # Not `dot`: its BLAS threads would go on spinning while the next point is timed.
    return float(np.einsum("i,i", flat, flat))


def _chunks(actual: Any, expected: Any) -> Iterator[tuple[Any, Any]]:
    if expected.ndim > 1 and expected.flags.f_contiguous:
        actual, expected = actual.T, expected.T
    wide = np.complex128 if expected.dtype.kind == "c" else np.float64
    rows = max(1, _CHUNK // max(1, math.prod(expected.shape[1:])))
    for start in range(0, len(expected) if expected.size else 0, rows):
        yield actual[start : start + rows], expected[start : start + rows].astype(wide, copy=False)


def _worst_value(actual: Any, expected: Any) -> str:
    with np.errstate(all="ignore"):
        gaps = actual != expected if actual.dtype.kind in "iub" else np.abs(actual - expected)
    index = tuple(map(int, np.unravel_index(int(gaps.argmax()), actual.shape)))
    return f"at {list(index)} it is {actual[index].item():.9g} instead of {expected[index].item():.9g}"
