"""conv2d by OpenCV and by SciPy."""

import os
from concurrent.futures import ThreadPoolExecutor

import cv2
from scipy.ndimage import correlate1d

RADIUS = 8
BAND = 128
THREADS = int(os.environ.get("OMP_NUM_THREADS", "1"))
cv2.setNumThreads(THREADS)
pool = ThreadPoolExecutor(THREADS)


def opencv(out, image, weights, width, height):
    cv2.sepFilter2D(image, -1, weights, weights, dst=out, borderType=cv2.BORDER_CONSTANT)


def opencv_bands(out, image, weights, width, height):
    """Gives every thread its own calls, for builds of OpenCV whose sepFilter2D uses only one."""

    def filter_band(top):
        first = max(top - RADIUS, 0)
        band = image[first : top + BAND + RADIUS]
        band = cv2.sepFilter2D(band, -1, weights, weights, borderType=cv2.BORDER_CONSTANT)
        out[top : top + BAND] = band[top - first : top - first + BAND]

    list(pool.map(filter_band, range(0, height, BAND)))


def scipy(out, image, weights, width, height, rows):
    correlate1d(image, weights, axis=1, output=rows, mode="constant")
    correlate1d(rows, weights, axis=0, output=out, mode="constant")
