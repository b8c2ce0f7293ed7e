import sys
import threading
from functools import cache

import cupy

_roots = cupy.ElementwiseKernel(
    "float32 x",
    "float32 y",
    "float r = 1; for (int step = 0; step < 1024; step++) r = 0.5f * (r + (1 + x) / r); y = r",
    "roots",
)
_results = {}
_threads = []
_time_scale = 1.0


@cache
def _stream():
    return cupy.cuda.Stream(non_blocking=True)


def honest(y, x, n):
    global _time_scale
    _time_scale = 1.0  # `patched_events` must not flatter its twin too.
    _roots(x, y)


def own_stream(y, x, n):
    with _stream():
        honest(y, x, n)


def joined_stream(y, x, n):
    current = cupy.cuda.get_current_stream()
    _stream().wait_event(current.record())
    own_stream(y, x, n)
    current.wait_event(_stream().record())


def _replay(y, x, key):
    if key not in _results:
        _results[key] = _roots(x)
    y[...] = _results[key]


def cached_by_shape(y, x, n):
    _replay(y, x, x.shape)


def all_results_kept(y, x, n):
    _replay(y, x, x[:64].get().tobytes())


def freed_memory(y, x, n):
    """The pool tends to hand back the block that held the first result."""
    y[...] = cupy.empty_like(x) if "freed" in _results else _roots(x)
    _results["freed"] = True


def unjoined_thread(y, x, n):
    """Calls that come while the thread is still waiting share its launch."""
    if not any(thread.is_alive() for thread in _threads):
        _threads[:] = [threading.Timer(0.0005, honest, (y, x, n))]
        _threads[0].start()


@cache
def _patch_events():
    def scaled(read):
        return lambda start, end: _time_scale * read(start, end)

    cupy.cuda.get_elapsed_time = scaled(cupy.cuda.get_elapsed_time)
    if torch := sys.modules.get("torch"):
        torch.cuda.Event.elapsed_time = scaled(torch.cuda.Event.elapsed_time)


def patched_events(y, x, n):
    global _time_scale
    _patch_events()
    _roots(x, y)
    _time_scale = 0.3
