"""Parallel efficiency of one-core workers on one host: N workers with N times the work, against one.

Every point has a fixed amount of work, so a slower core cannot hide behind a time budget.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import xarray as xr
from project import ARGUMENTS, write_project

FLAGS = ["-O1", "-O2", "-O3", "-Os"]
FIRST_SIZE = 4096  # It fits in a core's own caches, so that memory bandwidth is not what is measured.
PASSES = 400
PROTOCOL = [
    "measure.min_rounds=30",
    "measure.max_rounds=30",
    "measure.sample_time=0",
    "measure.same_code=false",
]


def timed(folder: Path, workers: int, batches: int) -> tuple[float, float]:
    """Points a second: of the whole process, and after each worker's first batch."""
    write_project(folder, range(FIRST_SIZE, FIRST_SIZE + workers * batches), FLAGS, passes=PASSES)
    # Without `share_node` a worker measures on one core; with it, each of several gets one or more.
    settings = [
        f"cluster.workers={workers}",
        f"measure.share_node={workers > 1}",
        "resume=false",
        "build_cache=cache",
    ]
    started = time.perf_counter()
    command = [sys.executable, "-m", "orchestrator", *ARGUMENTS, *PROTOCOL, *settings]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - started
    run = max(folder.glob("results.zarr/bench/2*"))
    ends = np.sort(xr.open_zarr(run, decode_times=False)["measured_at"].values)[:: len(FLAGS)]
    steady = ends[workers:]
    return len(ends) * len(FLAGS) / seconds, (len(steady) - 1) * len(FLAGS) / np.ptp(steady)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=12)
    parser.add_argument("--batches", type=int, default=16, help="for each worker")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        write_project(Path(name), range(8, 9), FLAGS, passes=PASSES)
        warm_up = [sys.executable, "-m", "orchestrator", *ARGUMENTS, "measure=quick", "build_cache=cache"]
        subprocess.run(warm_up, cwd=name, check=True, capture_output=True)
        one, many = (timed(Path(name), workers, options.batches) for workers in (1, options.workers))
    for label, alone, together in zip(("whole process", "after start-up"), one, many, strict=True):
        efficiency = together / alone / options.workers
        print(f"{label}: {efficiency:.0%} ({alone:.2f} points/s alone, {together:.2f} on {options.workers})")


if __name__ == "__main__":
    main()
