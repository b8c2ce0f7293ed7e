"""How far `measure.parallel=true` is from the truth, on a kernel with planted start-up and imbalance.

    python benchmarks/parallel/accuracy.py [--threads 2 16] [--toolchains gcc clang] [--sleep]

Exits with 1 if any share is more than 5 points off. Where threads outnumber cores, their work is a sleep.
The true shares hold only on idle cores: on a loaded machine, use --sleep.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import xarray as xr
import yaml

KERNEL = Path(__file__).resolve().with_name("planted")
SHARES = ("work_share", "startup_share", "imbalance_share", "serial_share")
TARGET_POINTS = 5
CASES = {
    "even": {"LATE": 0, "INNER": 0, "RAMP": 0},
    "late threads": {"LATE": 4, "INNER": 0, "RAMP": 0},
    "late, hidden by work": {"LATE": 4, "INNER": 4, "RAMP": 0},
    "inner barrier": {"LATE": 0, "INNER": 4, "RAMP": 0},
    "rising work": {"LATE": 0, "INNER": 0, "RAMP": 6},
    "all at once": {"LATE": 2, "INNER": 5, "RAMP": 4},
}


def true_shares(threads, late, inner, ramp):
    duration = 1 + (2 + max(late, inner)) + (2 + ramp)
    work = 1 + 4 * threads + inner + ramp * threads / 2
    startup, serial = late * (threads - 1), threads - 1
    imbalance = duration * threads - work - startup - serial
    parts = zip(SHARES, (work, startup, imbalance, serial), strict=True)
    return {name: part / (duration * threads) for name, part in parts}


def cases(threads, unit, sleep):
    if threads <= len(os.sched_getaffinity(0)) and not sleep:
        return [{"threads": threads, "size": unit, **case} for case in CASES.values()]
    sleeping = {"threads": threads, "size": 5 * unit, "SLEEPS": 1, "OMP_WAIT_POLICY": "passive"}
    return [sleeping | case for case in CASES.values()]


def measure(folder, args):
    sweep = {"kernel": str(KERNEL), "toolchain": args.toolchains, "flags": "-O2"}
    sweep["cases"] = [case for threads in args.threads for case in cases(threads, args.unit, args.sleep)]
    (folder / "sweep").mkdir()
    (folder / "sweep/planted.yaml").write_text(yaml.safe_dump(sweep))
    command = [sys.executable, "-m", "orchestrator", "--config-dir", folder, "+sweep=planted"]
    command += ["measure=quick", "measure.samples=1", "measure.parallel=true", "measure.evidence=false"]
    subprocess.run([*command, f"store={folder}/store"], check=True, stdout=subprocess.DEVNULL)
    run = xr.open_zarr(next(folder.glob("store/planted/*/zarr.json")).parent, chunks=None)
    rows = run.drop_dims([name for name in run.dims if name != "point"]).to_dataframe()
    return rows[rows["status"] == "ok"].sort_values(["toolchain", "threads"], kind="stable")


def report(rows):
    """Prints each point as `measured/true` percentages, and returns the largest error in points."""
    names = {tuple(case.values()): name for name, case in CASES.items()}
    print(f"{rows['device_name'].iloc[0]}, {len(os.sched_getaffinity(0))} cores")
    print(f"{'':42}" + "".join(f"{name.removesuffix('_share'):>12}" for name in SHARES) + "   error")
    errors = []
    for row in rows.to_dict("records"):
        planted = tuple(int(row[f"param_{name}"]) for name in ("LATE", "INNER", "RAMP"))
        truth = true_shares(row["threads"], *planted)
        is_split = row["work_share"] >= 0
        errors.append(100 * max(abs(row[name] - truth[name]) for name in SHARES) if is_split else 100)
        label = f"{row['toolchain']:6}{row['threads']:3} {'sleeping' if row['param_SLEEPS'] else 'threads':9}"
        cells = "".join(f"{100 * row[name]:7.1f}/{100 * truth[name]:4.1f}" for name in SHARES)
        print(f"{label}{names[planted]:23}{cells}{errors[-1]:8.1f}")
    return max(errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--threads", type=int, nargs="+", default=[2, 16])
    parser.add_argument("--toolchains", nargs="+", default=["gcc", "clang"])
    parser.add_argument("--unit", type=int, default=1000, help="microseconds in one unit of planted work")
    parser.add_argument("--sleep", action="store_true", help="make all work a sleep")
    with tempfile.TemporaryDirectory() as folder:
        worst = report(measure(Path(folder), parser.parse_args()))
    print(f"Largest error: {worst:.1f} points; the target is {TARGET_POINTS}")
    return int(worst > TARGET_POINTS)


if __name__ == "__main__":
    sys.exit(main())
