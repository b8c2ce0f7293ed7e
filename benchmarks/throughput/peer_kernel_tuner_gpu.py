"""Kernel Tuner, CuPy back end. It is not asked to check outputs."""

from pathlib import Path

import numpy as np
from job import BLOCKS, IMAGE_SIZE, REPS
from kernel_tuner import tune_kernel

image = np.random.default_rng(0).random((IMAGE_SIZE, IMAGE_SIZE), np.float32)
source = (Path(__file__).parent / "blur" / "blur.cu").read_text()
arguments = [np.zeros_like(image), image, np.int32(IMAGE_SIZE)]
results, _ = tune_kernel(
    "blur", source, image.shape, arguments, BLOCKS, lang="cupy", iterations=REPS, quiet=True
)
assert sum(isinstance(result["time"], float) for result in results) == 500
