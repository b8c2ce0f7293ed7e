"""Norms of arrays of any size and scale, in float64 and a few rows at a time."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

_CHUNK = 1 << 16


def chunks(shape: tuple[int, ...]) -> Iterator[slice]:
    rows = max(1, _CHUNK // max(1, math.prod(shape[1:])))
    return (slice(start, start + rows) for start in range(0, shape[0] if math.prod(shape) else 0, rows))


def relative_error(actual: Any, expected: Any) -> float:
    """‖actual − expected‖ / ‖expected‖, which is infinite if only the expected values are all zero."""
    with np.errstate(all="ignore"):
        distance, size = _norms(actual, expected, 1.0)
        if not 1e-140 < size < 1e140 or math.isinf(distance):  # Squares of such values underflow or overflow.
            distance, size = _norms(actual, expected, _largest(expected), careful=True)
    if distance == 0:  # Large integers can differ by less than a float resolves.
        return 0.0 if actual.dtype.kind in "fc" or bool((actual == expected).all()) else 2.0**-63
    return distance / size if size else math.inf * distance


def root_mean_square(values: Any) -> float:
    """An infinity counts as zero."""
    with np.errstate(all="ignore"):
        size = math.sqrt(sum(_sum_of_squares(part) for _, part in _widened(values, values)))
        if not 1e-140 < size < 1e140:
            scale = _largest(values)
            size = _norms(values, values, scale, careful=True)[1] * scale
    return size / math.sqrt(max(1, values.size))


def _largest(values: Any) -> float:
    finite = (np.abs(np.where(np.isfinite(part), part, 0)).max() for _, part in _widened(values, values))
    return max(map(float, finite), default=0.0) or 1.0


def _norms(actual: Any, expected: Any, scale: float, careful: bool = False) -> tuple[float, float]:
    distance = size = 0.0
    for got, wanted in _widened(actual, expected):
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


def _widened(actual: Any, expected: Any) -> Iterator[tuple[Any, Any]]:
    if expected.ndim > 1 and expected.flags.f_contiguous:
        actual, expected = actual.T, expected.T
    wide = np.complex128 if expected.dtype.kind == "c" else np.float64
    for rows in chunks(expected.shape):
        yield actual[rows], expected[rows].astype(wide, copy=False)
