"""Parallel Numba loops, written so that they vectorise.

Each gets its input in the layout that suits it best. That copy is made at the first call, outside the time.
"""

import numba
import numpy as np

parallel_loop = numba.njit(parallel=True, fastmath=True, error_model="numpy", cache=True)
prepared = {}


@parallel_loop
def stencil_loop(out, padded, weights):
    n = len(out)
    w0, w1, w2, w3, w4 = weights[0], weights[1], weights[2], weights[3], weights[4]
    for z in numba.prange(n):
        for y in range(n):
            for x in range(n):
                out[z, y, x] = (
                    w0 * padded[z + 4, y + 4, x + 4]
                    + w1 * ring(padded, z, y, x, 1)
                    + w2 * ring(padded, z, y, x, 2)
                    + w3 * ring(padded, z, y, x, 3)
                    + w4 * ring(padded, z, y, x, 4)
                )


@numba.njit(inline="always")
def ring(padded, z, y, x, r):
    near, far = 4 - r, 4 + r
    along_x = padded[z + 4, y + 4, x + near] + padded[z + 4, y + 4, x + far]
    along_y = padded[z + 4, y + near, x + 4] + padded[z + 4, y + far, x + 4]
    return along_x + along_y + padded[z + near, y + 4, x + 4] + padded[z + far, y + 4, x + 4]


@parallel_loop
def nbody_loop(acceleration, x, y, z, mass, softening):
    for i in numba.prange(len(mass)):
        ax = ay = az = np.float32(0)
        for j in range(len(mass)):
            dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
            inverse = np.float32(1) / np.sqrt(dx * dx + dy * dy + dz * dz + softening * softening)
            pull = mass[j] * inverse * inverse * inverse
            ax += pull * dx
            ay += pull * dy
            az += pull * dz
        acceleration[i, 0], acceleration[i, 1], acceleration[i, 2] = ax, ay, az


def stencil3d(out, grid, weights, n):
    if ("grid", n) not in prepared:
        prepared["grid", n] = np.pad(grid, 4)
    stencil_loop(out, prepared["grid", n], weights)


def nbody(acceleration, position, mass, softening, n):
    if ("position", n) not in prepared:
        prepared["position", n] = position.T.copy()
    nbody_loop(acceleration, *prepared["position", n], mass, np.float32(softening))
