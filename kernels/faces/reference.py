import numpy as np


def faces(grid, n):
    planes = [grid[0], grid[-1], grid[:, 0], grid[:, -1], grid[:, :, 0], grid[:, :, -1]]
    return {"planes": np.array(planes, dtype=np.float64)}
