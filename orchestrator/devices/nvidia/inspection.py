"""Looks at device arrays without moving them. CuPy's own kernels would flush denormals to zero."""

import math
from functools import cache
from typing import Any

import cupy
import numpy as np

from orchestrator.model.arguments import Argument

_SOURCE = r"""
typedef unsigned long long u64;
#define EACH(i, count) \
    for (u64 i = blockIdx.x * (u64)blockDim.x + threadIdx.x; i < count; i += gridDim.x * (u64)blockDim.x)

template <class T> __device__ void add_to(T *total, T part) {
    for (int offset = 16; offset; offset /= 2) part += __shfl_down_sync(~0u, part, offset);
    if (threadIdx.x % 32 == 0 && part != 0) atomicAdd(total, part);
}

__device__ double load(const void *array, u64 index, u64 itemsize) {
    if (itemsize == 8) return ((const double *)array)[index];
    int bits = ((const int *)array)[index];
    if (bits & 0x7f800000) return __int_as_float(bits);
    return (bits < 0 ? -1.0 : 1.0) * (bits & 0x7fffff) * 1.401298464324817e-45;
}

extern "C" __global__ void count_unlike(u64 *total, const unsigned char *bytes, u64 count, u64 wanted) {
    u64 part = 0;
    EACH(i, count) part += bytes[i] != wanted;
    add_to(total, part);
}

extern "C" __global__ void checksum(u64 *total, const u64 *words, u64 bytes) {
    u64 part = 0;
    EACH(i, bytes / 8) part += words[i] * (2 * i + 1);
    EACH(i, bytes % 8) part += (u64)((const unsigned char *)words)[bytes - 1 - i] << 8 * i;
    add_to(total, part);
}

extern "C" __global__ void squares(double *totals, u64 count, u64 width, const void *actual, u64 actual_pitch,
                                   u64 actual_itemsize, const void *expected, u64 pitch, u64 itemsize) {
    double distance = 0, size = 0, largest = 0;
    EACH(i, count) {
        double wanted = load(expected, i / width * pitch + i % width, itemsize);
        double gap = load(actual, i / width * actual_pitch + i % width, actual_itemsize) - wanted;
        distance += gap * gap, size += wanted * wanted, largest = fmax(largest, fabs(gap));
    }
    add_to(totals, distance);
    add_to(totals + 1, size);
    for (int offset = 16; offset; offset /= 2)
        largest = fmax(largest, __shfl_down_sync(~0u, largest, offset));
    // Positive doubles are ordered as their bits are.
    if (threadIdx.x % 32 == 0) atomicMax((u64 *)totals + 2, (u64)__double_as_longlong(largest));
}
"""
_GRID, _BLOCK = (1024,), (256,)


@cache
def module() -> Any:
    compiled = cupy.RawModule(code=_SOURCE)
    compiled.compile()
    return compiled


def _totals(kernel: str, dtype: type, *arguments: Any) -> list[Any]:
    totals = cupy.zeros(3, dtype)
    values = (np.uint64(value) if isinstance(value, int) else value for value in arguments)
    module().get_function(kernel)(_GRID, _BLOCK, (totals, *values))
    return list(totals.get().tolist())


def is_filled_with(raw: Any, byte: int) -> bool:
    return not _totals("count_unlike", np.uint64, raw, raw.size, byte)[0]


def checksum(raw: Any) -> int:
    return int(_totals("checksum", np.uint64, raw, raw.size)[0])


def distance(layout: Argument, actual: Any, expected_layout: Argument, expected: Any) -> tuple[float, float]:
    """The relative L2 error and largest gap of plain float arrays. NaN for others: the host judges those."""
    if layout.dtype not in ("float32", "float64") or layout.order != expected_layout.order:
        return math.nan, math.nan
    width = layout.shape[-1 if layout.order == "C" else 0]
    sides = ((actual, layout), (expected, expected_layout))
    arrays = [value for raw, of in sides for value in (raw, of.pitch, np.dtype(of.dtype).itemsize)]
    squares, size, gap = _totals("squares", np.float64, math.prod(layout.shape), width, *arrays)
    return math.sqrt(squares / size) if 1e-280 < size < 1e280 else math.nan, gap
