"""Measures every point of the sgemm space on this machine's GPU, and writes the record that searches replay.

    python benchmarks/search/record.py [-o FILE] [KEY=VALUE ...]

Run it from the repository's root. Started again after an interruption, it measures only the rest.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import analysis

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", default=HERE / "sgemm.csv")
    parser.add_argument("--store", default=f"{tempfile.gettempdir()}/search-record.zarr")
    parser.add_argument("overrides", nargs="*")
    arguments = parser.parse_args()
    sweep = ["--config-dir", str(HERE / "conf"), "+sweep=sgemm", f"store={arguments.store}"]
    settings = ["measure=quick", "measure.evidence=false", *arguments.overrides]
    subprocess.run([sys.executable, "-m", "orchestrator", *sweep, *settings], stdout=subprocess.DEVNULL)

    run = analysis.load(arguments.store, "sgemm")
    params = [name for name in run.coords if name.startswith("param_")]
    rows = run[["time"]].to_dataframe().sort_values(params)
    record = rows[[*params, "status"]].rename(columns=lambda name: name.removeprefix("param_"))
    record.assign(microseconds=(rows["time"] * 1e6).round(1)).to_csv(arguments.output, index=False)
    print(rows.groupby(["device_name", "status"]).size().to_string())
    print(rows["time"].describe(percentiles=[0.01, 0.1, 0.5]).to_string())


if __name__ == "__main__":
    main()
