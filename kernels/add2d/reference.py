import numpy as np


def add2d(a, b, width, height, stride):
    return {"c": np.add(a, b, dtype=np.float64)}
