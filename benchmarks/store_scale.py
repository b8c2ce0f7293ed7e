"""The store at scale: one run of a million rows, and a thousand runs.

    python benchmarks/store_scale.py [--keep FOLDER]

Rows are synthetic and go through the product's writer. Each time is the median of fresh processes, and
stands beside that of a plain way to do the same.
"""

import argparse
import hashlib
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from orchestrator.model.rows import Row
from orchestrator.store import schema
from orchestrator.store.location import locate
from orchestrator.store.writer import RunWriter

ROWS, RUNS, SAMPLES = 1_000_000, 1000, 7
FLAGS = ["-O0 -g", "-O2", "-O2 -g", "-O3", "-O3 -march=native"]
REPEATS = 3

LOAD = """
import time, analysis.loading
start = time.perf_counter()
times = analysis.load({store!r}, "large", where="size >= 500 and flags == '-O3'").time.values
print(time.perf_counter() - start)
assert len(times) == {expected}
"""
PLAIN_LOAD = """
import time, xarray, zarr
start = time.perf_counter()
run = xarray.open_zarr({run!r}, chunks=None)
times = run.time.values[(run["size"].values >= 500) & (run.flags.values == "-O3")]
print(time.perf_counter() - start)
assert len(times) == {expected}
"""
PLAIN_LIST = """
import json, pathlib
for path in pathlib.Path({store!r}).glob("*/*/zarr.json"):
    print(json.loads(path.read_bytes())["attributes"]["state"])
"""


def rows(numbers):
    """Every column is filled, so that none of its files is saved."""
    kinds = {**schema.AXES, **schema.RESULTS}
    filler = {name: {"text": "text", "int": 1, "float": 0.5}[kind] for name, kind in kinds.items()}
    rounds = range(SAMPLES)
    for number, samples in zip(
        numbers, np.random.default_rng(0).random((len(numbers), SAMPLES)).tolist(), strict=True
    ):
        key = hashlib.sha256(b"%d" % number).hexdigest()[:20]
        point = {"flags": FLAGS[number % 5], "size": number // 5 % 1000, "param_BLOCK": number // 5000}
        result = {"status": "ok", "time": samples[0], "point_id": key, "point_key": key}
        series = {
            "sample_time": samples,
            "sample_round": rounds,
            "paired_time": samples,
            "paired_round": rounds,
        }
        yield Row.from_columns(filler | point | result | series)


def write_run(store, sweep, count):
    writer = RunWriter(locate(store), sweep, {"param_BLOCK": "float"}, attributes={"planned": count})
    for start in range(0, count, 50_000):
        writer.append(list(rows(range(start, min(start + 50_000, count)))))
        writer.commit()
    writer.close()
    return Path(writer.url)


def fill(large, many):
    write_run(large, "large", ROWS)
    # Listing reads only each run's metadata, so the runs can be copies of that.
    model = write_run(many, "sweep0", 100)
    metadata = (model / "zarr.json").read_bytes()
    for number in range(1, RUNS):
        folder = many / f"sweep{number % 20}" / f"{model.name}{number}"
        folder.mkdir(parents=True)
        (folder / "zarr.json").write_bytes(metadata)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True).stdout


def reported_seconds(script):
    return statistics.median(float(python("-c", script)) for _ in range(REPEATS))


def process_seconds(*arguments):
    def once():
        start = time.perf_counter()
        assert python(*arguments).count("finished") == RUNS
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(REPEATS))


def measure(large, many):
    (run,) = (path for path in (large / "large").iterdir() if path.is_dir())
    names = {"store": str(large), "run": str(run), "expected": ROWS // 10}
    files = sum(path.is_file() for path in run.rglob("*"))
    load, plain_load = (reported_seconds(script.format(**names)) for script in (LOAD, PLAIN_LOAD))
    listing = process_seconds("-m", "analysis", "list", str(many))
    plain_listing = process_seconds("-c", PLAIN_LIST.format(store=str(many)))
    print(f"Files of a run of {ROWS:,} rows: {files:,} (target: under 3,000)")
    print(f"Open and filter it: {load:.2f} s (target: 2 s), {load / plain_load:.2f}× plain xarray")
    print(
        f"List {RUNS:,} runs: {listing:.2f} s (target: 3 s), {listing / plain_listing:.2f}× a bare JSON loop"
    )
    return files < 3000 and load <= 2 and listing <= 3


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--keep", type=Path, help="leave the stores in this folder, and use them again")
    with tempfile.TemporaryDirectory() as scratch:
        folder = parser.parse_args().keep or Path(scratch)
        large, many = folder / "large.zarr", folder / "many.zarr"
        if not many.exists():
            fill(large, many)
        return int(not measure(large, many))


if __name__ == "__main__":
    raise SystemExit(main())
