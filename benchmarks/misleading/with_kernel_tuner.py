"""Kernel Tuner's `tune_kernel` with `answer`, at its default tolerance and number of iterations."""

import ctypes
import shutil
from pathlib import Path

import kernel_tuner
from problems import Problem, WrongResultError

# Host code times itself for Kernel Tuner.
_HOST_CODE = """
#include <chrono>
extern "C" void {entry}({parameters});
extern "C" float time_on_device(decltype({entry}) *, {parameters});
extern "C" float timed({parameters}) {{ {body} }}
"""
_BODIES = {
    "native": """
        const auto start = std::chrono::steady_clock::now();
        {entry}({names});
        return std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count();
    """,
    "device_entry": "return time_on_device({entry}, {names});",
}


def measure(problem: Problem) -> float:
    expected = problem.expected()
    try:
        [result], _ = kernel_tuner.tune_kernel(
            **(_host_code if problem.kind in _BODIES else _kernel)(problem),
            arguments=list(problem.arguments.values()),
            answer=[expected.get(name) for name in problem.arguments],
            quiet=True,
        )
    except RuntimeError as error:
        if "verification failed" in str(error):
            raise WrongResultError(error) from None
        raise
    return result["time"] * 1e-3


def _kernel(problem: Problem) -> dict:
    blocks, threads = problem.launch
    return {
        "kernel_name": problem.entry,
        "kernel_source": problem.source.read_text(),
        "problem_size": blocks * threads,
        "tune_params": {"block_size_x": [threads]},
        "lang": {"cuda": "nvcuda", "opencl": "OpenCL"}[problem.kind],
        "compiler_options": [f"-I{problem.source.parent}"],
    }


def _host_code(problem: Problem) -> dict:
    types = problem.c_parameters()
    parameters = ", ".join(f"{c_type} {name}" for name, c_type in types.items())
    body = _BODIES[problem.kind].format(entry=problem.entry, names=", ".join(types))
    # A copy, so that its static variables start afresh, as in a source that Kernel Tuner compiles itself.
    library = shutil.copy(problem.library(), Path.cwd() / f"{problem.entry}_{problem.case.size}.so")
    if problem.kind == "device_entry":
        ctypes.CDLL(library)  # Its CUDA runtime then outlives each of Kernel Tuner's loads.
    return {
        "kernel_name": "timed",
        "kernel_source": _HOST_CODE.format(entry=problem.entry, parameters=parameters, body=body),
        "problem_size": problem.case.size,
        "tune_params": {"block_size_x": [1]},
        "lang": "C",
        "compiler_options": ["-O2", str(library)],
    }
