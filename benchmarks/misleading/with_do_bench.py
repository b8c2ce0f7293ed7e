"""Triton's `do_bench`. It has no check, so a first call is compared with the answer, as its tutorials do."""

import ctypes
import importlib
import sys
from collections.abc import Callable
from functools import partial

import cupy
import torch
from problems import Problem, WrongResultError
from triton.testing import do_bench


def measure(problem: Problem) -> float:
    expected = problem.expected()
    values = {
        name: cupy.asarray(value) if value.shape else value for name, value in problem.arguments.items()
    }
    call = _bound(problem, tuple(values.values()))
    torch.cuda.synchronize()
    call()
    torch.cuda.synchronize()
    for name, answer in expected.items():
        try:
            torch.testing.assert_close(values[name].get(), answer)
        except AssertionError as error:
            raise WrongResultError(error) from None
    return do_bench(call) * 1e-3


def _bound(problem: Problem, values: tuple) -> Callable[[], object]:
    if problem.kind == "cupy":
        sys.path.append(str(problem.source.parent))
        return partial(getattr(importlib.import_module(problem.source.stem), problem.entry), *values)
    if problem.kind == "cuda":
        blocks, threads = problem.launch
        kernel = cupy.RawKernel(problem.source.read_text(), problem.entry, (f"-I{problem.source.parent}",))
        return partial(kernel, (blocks,), (threads,), values)
    words = [ctypes.c_void_p(value.data.ptr) if value.shape else int(value) for value in values]
    return partial(ctypes.CDLL(problem.library())[problem.entry], *words)
