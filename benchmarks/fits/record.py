"""Records the real sweeps that compare.py reads. Run it on an idle machine; it takes about five minutes.

python benchmarks/fits/record.py
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from datetime import date
from pathlib import Path

import pandas as pd

import analysis

# The smallest size, the factor between sizes, and their number.
LADDERS = {
    "add2d": (32, 2, 8),
    "conv2d": (32, 2, 7),
    "triad": (1024, 4, 8),
    "stencil3d": (16, 2**0.5, 8),
    "faces": (16, 2**0.5, 9),
    "nbody": (64, 2, 7),
    "matmul": (16, 2**0.5, 10),
    "fma": (64, 2, 8),
}
REPORTED = {"flags": ["-O1", "-O2", "-O3 -march=native"], "scale": 1}
DEVELOPMENT = {"flags": ["-Os", "-O3"], "scale": 0.75}


def measure(kernel: str, flags: list[str], scale: float, folder: Path) -> tuple[pd.DataFrame, dict]:
    first, factor, count = LADDERS[kernel]
    sweep = {
        "kernel": kernel,
        "variant": ["plain"] if kernel == "matmul" else ["plain", "tuned"],
        "size": [round(scale * first * factor**step) for step in range(count)],
        "flags": {"gcc": flags},
    }
    (folder / "conf/sweep").mkdir(parents=True, exist_ok=True)
    (folder / f"conf/sweep/fit_{kernel}.yaml").write_text(json.dumps(sweep))
    settings = [f"+sweep=fit_{kernel}", "measure.budget=0.4"]
    command = [sys.executable, "-m", "orchestrator", "--config-dir", "conf", *settings]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    run = analysis.load(folder / "results.zarr", f"fit_{kernel}")
    columns = {name: run[name].values.tolist() for name in ("kernel", "variant", "flags", "size", "time")}
    return pd.DataFrame(columns), next(iter(run.attrs["nodes"].values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).with_name("sweeps.csv"))
    parser.add_argument("--develop", action="store_true", help="other flags and sizes, to tune on")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the store")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        settings = DEVELOPMENT if options.develop else REPORTED
        runs = [measure(kernel, **settings, folder=options.keep or Path(temporary)) for kernel in LADDERS]
    table = pd.concat(times for times, _ in runs).sort_values(["kernel", "variant", "flags", "size"])
    hardware = {name: runs[0][1].get(name) for name in ("cpu", "cores", "caches", "compilers")}
    heading = f"# {date.today()}, five-minute load {os.getloadavg()[1]:.1f}, {json.dumps(hardware)}\n"
    options.output.write_text(heading + table.to_csv(index=False, float_format="%.4g"))


if __name__ == "__main__":
    main()
