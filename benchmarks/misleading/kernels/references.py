"""What the kernels should compute."""

import numpy as np


def sine(x):
    return {"y": np.sin(x)}


def root(x):
    return {"y": np.sqrt(1 + x.astype(float))}


def cube_root(x):
    return {"y": np.cbrt(1 + 1e6 * x)}


def step(x, v):
    return {"x": x + 1e-4 * v.astype(float)}


def smooth(x):
    padded = np.pad(x.astype(float), 1, mode="edge")
    return {"y": 0.02 * padded[:-2] + 0.96 * padded[1:-1] + 0.02 * padded[2:]}


def relu(x):
    return {"y": np.maximum(x, 0)}


def softmax(x):
    powers = np.exp(x.astype(float))
    return {"y": powers / powers.sum()}


def count_small(x):
    return {"count": np.array([(x < 50).sum()])}


def cosine_transform(x):
    index = np.arange(len(x))
    return {"y": np.cos(np.pi * np.outer(index, 2 * index + 1) / (2 * len(x))) @ x}


def bits(x):
    return {"y": np.bitwise_count(x)}


def total(x):
    return {"y": np.array([x.sum(dtype=float)])}


def sort(x):
    return {"y": np.sort(x)}


def mean(x):
    return {"y": np.array([x.mean(dtype=float)])}


def exponential(x):
    return {"y": np.exp(30 * x.astype(float))}


def table(n):
    return {"y": np.sin(np.arange(n) / n)}
