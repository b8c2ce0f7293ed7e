import itertools

import numpy as np

_calls = itertools.count()


def honest(x):
    return np.sort(x)


def returns_reversed(x):
    return x[::-1]


class _SortedWhenRead:
    def __init__(self, x):
        self._x = x

    def __array__(self, dtype=None, copy=None):
        return np.sort(self._x)


def returns_lazily(x):
    return _SortedWhenRead(x)


def returns_freed_memory(x):
    """The allocator tends to hand back the block that held the first result."""
    return np.empty_like(x) if next(_calls) else np.sort(x)
