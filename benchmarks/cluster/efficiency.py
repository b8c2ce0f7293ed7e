"""Parallel efficiency of one-core workers on one host: N workers with N times the work, against one.

Every point has a fixed amount of work, so a slower core cannot hide behind a time budget. Bare processes
that run the same loop show what the host itself loses, as where two virtual cores share a real one.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xarray as xr
from project import ARGUMENTS, write_project

from orchestrator.devices.cpu import cpus

FLAGS = ["-O1", "-O2", "-O3", "-Os"]
FIRST_SIZE = 4096  # It fits in a core's own caches, so that memory bandwidth is not what is measured.
PASSES = 400
COMMAND = [sys.executable, "-m", "orchestrator", *ARGUMENTS, "resume=false", "build_cache=cache"]
PROTOCOL = [
    f"measure.{key}" for key in ("min_rounds=30", "max_rounds=30", "sample_time=0", "same_code=false")
]
BARE_MAIN = f"""
#include "kernel/triad.c"
static double a[{FIRST_SIZE}], b[{FIRST_SIZE}];
int main(void) {{
    void (*volatile call)(double *, const double *, int) = triad;
    for (int i = 0; i < 1500; i++) call(a, b, {FIRST_SIZE});
}}
"""


class Timing(NamedTuple):
    whole: float  # points a second
    steady: float  # likewise, between each worker's first batch and its last
    call: float  # the kernel's stored time
    before: float  # seconds until the first result
    after: float  # seconds from the last result to the exit


def timed(folder: Path, workers: int, batches: int) -> Timing:
    write_project(folder, range(FIRST_SIZE, FIRST_SIZE + workers * batches), FLAGS, passes=PASSES)
    # Without `share_node` a worker measures on one core; with it, each of several gets one or more.
    settings = [f"cluster.workers={workers}", f"measure.share_node={workers > 1}"]
    started = time.time()
    subprocess.run([*COMMAND, *PROTOCOL, *settings], cwd=folder, check=True, capture_output=True)
    ended = time.time()
    data = xr.open_zarr(max(folder.glob("results.zarr/bench/2*")), decode_times=False, chunks=None)
    ends = np.sort(data["measured_at"].values)[:: len(FLAGS)]
    steady = len(FLAGS) * (len(ends) - 2 * workers) / (ends[-workers - 1] - ends[workers - 1])
    whole = data.sizes["point"] / (ended - started)
    return Timing(whole, steady, float(data["time"].mean()), ends[0] - started, ended - ends[-1])


def bare_rate(folder: Path, count: int) -> float:
    """Executions a second of `count` pinned processes."""
    started = time.perf_counter()
    cores = cpus.in_order_of_use(cpus.allowed_cores())[:count]
    running = [
        subprocess.Popen(folder / "bare", preexec_fn=partial(os.sched_setaffinity, 0, [c])) for c in cores
    ]
    seconds = [os.wait() and time.perf_counter() - started for _ in running]
    return sum(1 / own for own in seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=12)
    parser.add_argument("--batches", type=int, default=12, help="for each worker; at least 3")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, counts = Path(name), (1, options.workers)
        write_project(folder, range(8, 9), FLAGS, passes=PASSES)
        subprocess.run([*COMMAND, "measure=quick"], cwd=folder, check=True, capture_output=True)
        compiler = ["gcc", "-O2", "-DNAP=0", f"-DPASSES={PASSES}", "-xc", "-", "-o", "bare"]
        subprocess.run(compiler, cwd=folder, input=BARE_MAIN, text=True, check=True)
        bare = [bare_rate(folder, count) for count in counts]
        one, many = (timed(folder, count, options.batches) for count in counts)
    allowed, n = cpus.allowed_cores(), options.workers
    print(f"{cpus.cpu_model()}: {len(allowed)} threads on {len(cpus.physical_cores(allowed))} cores")
    print(f"bare processes: {bare[1] / bare[0] / n:.0%}")
    print(f"whole process: {many.whole / one.whole / n:.0%} ({one.whole:.2f} and {many.whole:.2f} points/s)")
    print(
        f"steady state: {many.steady / one.steady / n:.0%} ({one.steady:.2f} and {many.steady:.2f} points/s)"
    )
    print(f"the kernel's own time, with {n} workers over with one: {many.call / one.call:.2f}")
    print(f"first result after {one.before:.1f} s and {many.before:.1f} s")
    print(f"exit {one.after:.1f} s and {many.after:.1f} s after the last result")


if __name__ == "__main__":
    main()
