from cupyx.scipy.ndimage import correlate1d


def conv2d(out, image, weights, width, height, rows):
    correlate1d(image, weights, axis=1, output=rows, mode="constant")
    correlate1d(rows, weights, axis=0, output=out, mode="constant")
