import numpy as np


def matmul(a, b, m, n, k):
    return {"c": a.astype(np.float64) @ b.astype(np.float64)}
