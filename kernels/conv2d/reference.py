import numpy as np
from scipy.linalg import toeplitz

BAND = 64


def filter_first_axis(padded, weights):
    """Correlates along the first axis as a banded matrix product, which BLAS makes fast."""
    reach = len(weights) - 1
    matrix = toeplitz(np.pad(weights[:1], (0, BAND - 1)), np.pad(weights, (0, BAND - 1)))
    result = np.empty((len(padded) - reach, padded.shape[1]))
    for start in range(0, len(result), BAND):
        count = min(BAND, len(result) - start)
        result[start : start + count] = (
            matrix[:count, : count + reach] @ padded[start : start + count + reach]
        )
    return result


def conv2d(image, weights, width, height):
    """Pixels outside the image count as zero."""
    weights = weights.astype(np.float64)
    radius = len(weights) // 2
    out = np.empty(image.shape)
    for top in range(0, len(image), BAND):
        bottom = min(top + BAND, len(image))
        first, end = max(top - radius, 0), min(bottom + radius, len(image))
        borders = ((first - top + radius, bottom + radius - end), (radius, radius))
        band = np.pad(image[first:end].astype(np.float64), borders)
        out[top:bottom] = filter_first_axis(filter_first_axis(band.T, weights).T, weights)
    return {"out": out}
