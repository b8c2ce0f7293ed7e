import numpy as np


def random_grid(shape, dtype, rng, DENORMAL):
    grid = rng.random(shape, dtype=dtype)
    # Just under the smallest normal float32, where a denormal still has nearly all of its digits.
    grid[: round(DENORMAL * len(grid))] *= 1e-38
    return grid


def stencil3d(grid, weights, n):
    """Cells outside the grid count as zero."""
    weights = weights.astype(np.float64)
    out = np.empty(grid.shape)
    for z, total in enumerate(out):
        plane = grid[z].astype(np.float64)
        total[:] = weights[0] * plane
        for r in range(1, len(weights)):
            ring = np.zeros_like(plane)
            for other in (z - r, z + r):
                if 0 <= other < len(grid):
                    ring += grid[other]
            ring[r:] += plane[:-r]
            ring[:-r] += plane[r:]
            ring[:, r:] += plane[:, :-r]
            ring[:, :-r] += plane[:, r:]
            total += weights[r] * ring
    return {"out": out}
