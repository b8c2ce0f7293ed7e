"""The regression gate on real runs: twenty reruns may raise one alarm, and a 30% slowdown must raise one.

    python benchmarks/gate.py [--keep FOLDER] [OVERRIDE ...]

Each night measures the same kernel as it is, and rebuilt as other machine code of equal speed. On some
nights a version that does 30% more work is checked against that night's run as well. Beside the gate
stands the plain rule "5% slower than the run before".
"""

import argparse
import io
import json
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

import analysis
import analysis.__main__
import orchestrator.cli

RERUNS = 20
SLOWED_NIGHTS = (1, 2, 3, 5, 8, 11, 14, 17, 21)

SOURCE = """
void triad(double *a, const double *b, const double *c, int n) {{
    for (int pass = 0; pass < {passes}; pass++) {{
        for (int i = 0; i < n; i++) a[i] = b[i] + 3 * c[i];
        __asm__ volatile("" ::: "memory");
    }}
}}
int version(void) {{ return {version}; }}
"""
FILES = {
    "work/reference.py": "def triad(b, c, n):\n    return {'a': b + 3 * c}\n",
    "work/kernel.yaml": """
args:
  a: {dtype: float64, shape: [size], intent: out}
  b: {dtype: float64, shape: [size]}
  c: {dtype: float64, shape: [size]}
  n: {dtype: int32, value: size}
reference: reference.py:triad
variants: {plain: {source: triad.c, entry: triad}}
""",
    "conf/sweep/gate.yaml": "{kernel: ./work, size: [1000, 10000, 100000], flags: [-O2, -O3]}",
}


def quietly(main, arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as errors:
        status = main(arguments)
    return status, out.getvalue(), errors.getvalue()


def measure(sweep, night, overrides, passes=10, version=1):
    Path("work/triad.c").write_text(SOURCE.format(passes=passes, version=version))
    command = ["--config-dir", "conf", "+sweep=gate", f"sweep.name={sweep}", f"tag=night{night}", *overrides]
    status, out, errors = quietly(orchestrator.cli.main, command)
    assert status == 0, out + errors


def alarms(sweep, against):
    """Whether the gate raises the alarm, and whether the plain rule does."""
    status, out, errors = quietly(
        analysis.__main__.main, ["check", "results.zarr", sweep, "--against", against, "--json"]
    )
    assert status in (0, 1), errors
    report = json.loads(out)
    now, before = (
        analysis.cube(analysis.load("results.zarr", report[side])).time for side in ("run", "against")
    )
    return report["failed"], bool((now > 1.05 * before).any())


def run_nights(overrides):
    reruns, slowed = {"unchanged": [], "rebuilt": []}, {}
    for night in range(1, RERUNS + 2):
        measure("rebuilt", night, overrides, version=night)
        measure("unchanged", night, overrides)
        if night in SLOWED_NIGHTS:
            measure("slowed", night, overrides, passes=13)
            slowed[night] = alarms("slowed", "unchanged")
        if night > 1:
            for sweep, found in reruns.items():
                found.append(alarms(sweep, "previous"))
    return reruns, slowed


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave the store there")
    parser.add_argument("overrides", nargs="*", help="for every run, such as measure.budget=0.2")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        for name, text in FILES.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        with chdir(folder):
            reruns, slowed = run_nights(args.overrides)
    print(f"{'Alarms':<12}{'runs':>6}{'gate':>6}{'plain rule':>12}")
    for name, found in {**reruns, "30% slower": list(slowed.values())}.items():
        gate, plain = map(sum, zip(*found, strict=True))
        print(f"{name:<12}{len(found):>6}{gate:>6}{plain:>12}")
    missed = [night for night, (gate, _) in slowed.items() if not gate]
    if missed:
        print(f"The slowdown was missed with this many earlier runs: {missed}")
    return int(bool(missed) or sum(gate for gate, _ in reruns["unchanged"]) > 1)


if __name__ == "__main__":
    raise SystemExit(main())
