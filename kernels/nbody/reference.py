import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

TILE = 224  # stays in the cache, and under the size at which BLAS starts threads of its own


def random_masses(shape, dtype, rng, DENORMAL):
    mass = rng.random(shape, dtype=dtype)
    # Just under the smallest normal float32, where a denormal still has nearly all of its digits.
    mass[: round(DENORMAL * len(mass))] *= 1e-38
    return mass


def accelerations(position, mass, softening, mutual):
    """Sums w[i, j] m[j] (x[j] - x[i]) as matrix products, computing each w = 1 / distance³ once."""
    x = position.astype(np.float64)
    squares, ones = (x * x).sum(axis=1), np.ones(len(x))
    left = np.column_stack([-2 * x, squares + float(softening) ** 2, ones])
    right = np.column_stack([x, ones, squares])
    moments = np.column_stack([x, ones]) * mass[:, None]
    workers = min(8, len(os.sched_getaffinity(0)))

    def share(worker):
        sums = np.zeros_like(moments)
        for start in range(worker * TILE, len(x), workers * TILE):
            rows = slice(start, start + TILE)
            for other in range(0, start + 1, TILE):
                columns = slice(other, other + TILE)
                w = left[rows] @ right[columns].T
                w *= np.sqrt(w)
                np.reciprocal(w, out=w)
                if other == start:
                    w = np.tril(w, -1)
                sums[rows] += w @ moments[columns]
                if mutual:
                    sums[columns] += w.T @ moments[rows]
        return sums

    with ThreadPoolExecutor(workers) as pool:
        sums = sum(pool.map(share, range(workers)))
    return {"acceleration": sums[:, :3] - x * sums[:, 3:]}


def nbody(position, mass, softening, n):
    return accelerations(position, mass, softening, mutual=True)


def triangular(position, mass, softening, n):
    """Each body feels only the bodies before it."""
    return accelerations(position, mass, softening, mutual=False)
