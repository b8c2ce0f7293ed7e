import numpy as np


def iterate(start, a, b, steps, n):
    fixed_point = float(b) / (1 - float(a))
    return {"out": fixed_point + (start.astype(np.float64) - fixed_point) * float(a) ** int(steps)}
