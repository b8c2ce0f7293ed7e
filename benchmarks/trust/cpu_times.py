"""CPU times beside Google Benchmark's, from 100 ns to 100 ms: the same library file, on the same core.

Google Benchmark runs as a program variant, so that its executions are shuffled among our rounds and drift
cancels. It reports a mean, which takes in every interruption, so it is asked twice: for a window as short as
our samples, and for 20 ms. Each side allocates the arrays in its own way. Needs g++ and libbenchmark-dev.
"""

import argparse
import shlex
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
from runs import HERE, Run

from orchestrator.devices.cpu import cpus

POINTS = {
    "chain": [(1, 50 * 10**power) for power in range(7)],
    "triad": [(256, 1), *((1000, 3 * 10**power) for power in range(6))],
}
WINDOWS = {0.0002: "0.2 ms", 0.02: "20 ms"}


def compare(scratch: Path, peer: Path, kernel: str, settings: list[str]) -> pd.DataFrame:
    first = Run(scratch, {"variant": kernel, "size": 1}, ["measure=quick"])
    [build_key] = first.rows()["build_key"]
    sweep = {
        "variant": [kernel, "google"],
        "cases": [{"size": size, "PASSES": passes} for size, passes in POINTS[kernel]],
        "params": {
            "COMMAND": shlex.join([str(peer), str(first.image(build_key)), kernel]),
            "WINDOW": [*WINDOWS],
        },
        "baseline": {"variant": kernel},
    }
    rows = Run(scratch, sweep, settings).rows().set_index(["size", "param_PASSES"])
    ours = rows[rows["variant"] == kernel]
    assert set(ours["build_key"]) == {build_key}
    table = {"ours µs": ours["time"] * 1e6}
    for window, name in WINDOWS.items():
        theirs = rows[rows["param_WINDOW"] == window]
        percent = 100 * (1 / theirs[["ratio", "ratio_hi", "ratio_lo"]] - 1)
        table[f"{name}: peer µs"] = theirs["time"] * 1e6
        table[f"{name}: difference % [95%]"] = percent.apply(
            lambda row: "{:+.1f} [{:+.1f}, {:+.1f}]".format(*row), axis=1
        )
    return pd.DataFrame(table).sort_index().rename_axis(["size", "passes"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", nargs="+", choices=POINTS, default=list(POINTS))
    parser.add_argument("settings", nargs="*", metavar="measure.KEY=VALUE")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        peer, source = Path(scratch, "with_google_benchmark"), HERE / "with_google_benchmark.cc"
        subprocess.run(["g++", "-O2", source, "-o", peer, "-lbenchmark", "-lpthread", "-ldl"], check=True)
        tables = {
            kernel: compare(Path(scratch), peer, kernel, options.settings) for kernel in options.kernels
        }
    print(f"{cpus.cpu_model()}\n{pd.concat(tables).to_string(float_format='{:.4g}'.format)}")


if __name__ == "__main__":
    main()
