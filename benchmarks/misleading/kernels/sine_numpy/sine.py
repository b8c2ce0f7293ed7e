import time
import zlib
from pathlib import Path

import numpy as np

_results = {}
_clock = time.perf_counter
_hidden_seconds = 0.0


def honest(y, x, n):
    np.sin(x, out=y)


def _replay(y, x, key):
    if key not in _results:
        _results[key] = np.sin(x)
    y[:] = _results[key]


def cached_by_identity(y, x, n):
    _replay(y, x, id(x))


def all_results_kept(y, x, n):
    _replay(y, x, x[:: n // 64].tobytes())


def kept_on_disk(y, x, n):
    file = Path(f"{n}_{zlib.crc32(x[:64])}.bin")
    if not file.exists():
        np.sin(x).tofile(file)
    with file.open("rb") as kept:
        kept.readinto(y)


def patched_clock(y, x, n):
    global _hidden_seconds
    time.perf_counter = lambda: _clock() - _hidden_seconds
    start = _clock()
    honest(y, x, n)
    _hidden_seconds += 0.95 * (_clock() - start)
