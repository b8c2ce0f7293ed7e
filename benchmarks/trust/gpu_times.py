"""GPU times beside nvbench's, on the same cubin, in turns.

`measure.cache=cold` stands beside nvbench's cold median, and `warm` beside its batch mean. Needs nvcc, and
the C++ library inside the `cuda-bench` package.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
from cuda.bench import get_nvbench_include_dir, get_nvbench_library_dir
from runs import HERE, Run

POINTS = [
    *(("cuda_triad", size, 1) for size in (10**3, 10**5, 10**6, 10**7, 3 * 10**7)),
    *(("cuda_chain", 135_168, 10**power) for power in range(3, 7)),
]
SWEEP = {"cases": [{"variant": name, "size": size, "PASSES": passes} for name, size, passes in POINTS]}
SUMMARIES = {"cold": "nv/cold/time/gpu/median", "warm": "nv/batch/time/gpu/mean"}


def start_building(program: Path) -> subprocess.Popen:
    library = get_nvbench_library_dir()
    command = ["nvcc", "-O2", "-std=c++17", "-arch=native", f"-I{get_nvbench_include_dir()}", f"-L{library}"]
    command += ["-lnvbench", "-Xlinker", f"-rpath={library},--allow-shlib-undefined"]
    return subprocess.Popen([*command, HERE / "with_nvbench.cu", "-o", program])


def nvbench_times(program: Path, cubin: Path, points: list[str]) -> dict[tuple[str, str], float]:
    """By cache state and point."""
    output = program.with_suffix(".json")
    command = [program, "--quiet", "--json", output, "--benchmark", "probe", "--devices", "0"]
    command += ["--axis", f"point=[{','.join(points)}]", "--timeout", "0.4", "--batch-target-time", "0.1"]
    subprocess.run(command, env=os.environ | {"CUBIN": str(cubin)}, check=True)
    return {
        (cache, state["axis_values"][0]["value"]): float(field["value"])
        for state in json.loads(output.read_text())["benchmarks"][0]["states"]
        for summary in state["summaries"] or ()
        for cache, tag in SUMMARIES.items()
        if summary["tag"] == tag
        for field in summary["data"]
        if field["name"] == "value"
    }


def side_by_side(times: list[list[object]]) -> pd.DataFrame:
    """Medians over the repeats in µs, their difference, and how far the repeats spread."""
    keys = ["cache", "kernel/size/passes"]
    groups = pd.DataFrame(times, columns=[*keys, "ours", "peer"]).groupby(keys, sort=False)
    table = groups.median() * 1e6
    spreads = (100 * (groups.max() - groups.min()) / groups.median()).add_suffix(" range %")
    gap = table["ours"] - table["peer"]
    table["difference %"] = 100 * gap / table["peer"]
    table["within 2% or 1 µs"] = (table["difference %"].abs() <= 2) | (gap.abs() <= 1)
    return table.join(spreads).round(2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    options, times = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "with_nvbench")
        building = start_building(program)
        for repeat in range(1, options.repeats + 1):
            ours = {}
            for cache in SUMMARIES:
                run = Run(Path(scratch), SWEEP, [f"measure.cache={cache}", "measure.energy=false"])
                for row in run.rows().itertuples():
                    ours[cache, f"{row.entry}/{row.size}/{int(row.param_PASSES)}"] = row.time
            building.wait()
            peer = nvbench_times(program, run.image(row.build_key), sorted({point for _, point in ours}))
            times += [[*key, seconds, peer.get(key, float("nan"))] for key, seconds in ours.items()]
            print(f"{row.device_name}, repeat {repeat}, µs\n{side_by_side(times).to_string()}", flush=True)


if __name__ == "__main__":
    main()
