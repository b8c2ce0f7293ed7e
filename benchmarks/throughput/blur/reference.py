import numpy as np


def blur(image):
    rows = sum(np.roll(image.astype(np.float64), shift, 0) for shift in (-1, 0, 1))
    return {"out": sum(np.roll(rows, shift, 1) for shift in (-1, 0, 1)) / 9}
