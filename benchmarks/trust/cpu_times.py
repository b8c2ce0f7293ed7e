"""CPU times beside Google Benchmark's, from 100 ns to 100 ms: the same library file, in turns, on one core.

Needs g++ and libbenchmark-dev. Each side allocates the arrays in its own way.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import median

import pandas as pd
from runs import HERE, Run, cases, pinned, side_by_side

from orchestrator.node import cpus

POINTS = {
    "chain": [("chain", 1, 50 * 10**power) for power in range(7)],
    "triad": [("triad", 256, 1), *(("triad", 1000, 3 * 10**power) for power in range(6))],
}


def google_time(command: list[object]) -> float:
    options = ["--benchmark_format=json", "--benchmark_min_time=0.02", "--benchmark_repetitions=3"]
    results = json.loads(subprocess.check_output([*map(str, command), *options]))["benchmarks"]
    return median(result["real_time"] for result in results if result["run_type"] == "iteration") * 1e-9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--kernels", nargs="+", choices=POINTS, default=list(POINTS))
    options = parser.parse_args()
    sweep = cases([point for kernel in options.kernels for point in POINTS[kernel]])
    core, times = cpus.in_order_of_use(cpus.allowed_cores())[0], []
    with tempfile.TemporaryDirectory() as scratch:
        peer = f"{scratch}/with_google_benchmark"
        source = HERE / "with_google_benchmark.cc"
        subprocess.run(["g++", "-O2", source, "-o", peer, "-lbenchmark", "-lpthread", "-ldl"], check=True)
        for _ in range(options.repeats):
            run = Run(Path(scratch), sweep)
            for row in run.rows().itertuples():
                point = [row.entry, row.size, int(row.param_PASSES)]
                seconds = google_time([*pinned([core]), peer, run.image(row.build_key), *point])
                times.append([*point, row.time, seconds])
    keys = ["kernel", "size", "passes"]
    table = side_by_side(pd.DataFrame(times, columns=[*keys, "ours", "peer"]), keys).sort_index()
    print(f"{cpus.cpu_model()}, core {core}, {options.repeats} repeats, µs\n{table.to_string()}")


if __name__ == "__main__":
    main()
