"""Whole-process time of one job, beside the peers, each in a fresh folder with cold caches.

    python benchmarks/throughput/compare.py --peer-python VENV/bin/python [--points 2000] [--gpu] [PEER ...]

The peers need `pip install kernel_tuner reframe-hpc hydra-core hydra-joblib-launcher`.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent


def commands(python: str, gpu: bool) -> dict[str, list]:
    job = importlib.import_module("job")

    def ours(**sweep: object) -> list[str]:
        settings = [f"sweep.{key}={json.dumps(value)}" for key, value in sweep.items()]
        return [sys.executable, "-m", "orchestrator", "measure=quick", "strict=true", *settings]

    if gpu:
        blocks = {f"params.{name}": values for name, values in job.BLOCKS.items()}
        return {
            "ours": ours(kernel=str(HERE / "blur"), size=job.IMAGE_SIZE, **blocks),
            "kernel_tuner": [python, HERE / "peer_kernel_tuner_gpu.py"],
        }
    multirun = ["-m", f"+flags=range({len(job.FLAGS)})", f"+size=range({len(job.SIZES)})"]
    joblib = ["hydra/launcher=joblib", f"hydra.launcher.n_jobs={len(os.sched_getaffinity(0))}"]
    return {
        "ours": ours(kernel=str(HERE / "triad"), size=job.SIZES, flags=job.FLAGS),
        "kernel_tuner": [python, HERE / "peer_kernel_tuner.py"],
        "hydra_joblib": [python, HERE / "peer_hydra.py", *multirun, *joblib],
        "reframe": [
            Path(python).with_name("reframe"),
            "-c",
            HERE / "peer_reframe.py",
            "-r",
            "--exec-policy=async",
        ],
        "bare_script": [python, HERE / "peer_bare_script.py"],
    }


def seconds_of(command: list) -> float:
    with tempfile.TemporaryDirectory() as folder:
        search_path = os.pathsep.join(filter(None, [str(HERE), os.environ.get("PYTHONPATH")]))
        env = {**os.environ, "HOME": folder, "XDG_CACHE_HOME": folder, "PYTHONPATH": search_path}
        start = time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{command[:3]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    print(f"{seconds:.2f} s", file=sys.stderr)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", nargs="*", help="default: all")
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--points", default="200")
    parser.add_argument("--gpu", action="store_true", help="the 500-point block-size sweep")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    os.environ["POINTS"] = arguments.points
    every = commands(arguments.peer_python, arguments.gpu)
    names = list(dict.fromkeys(["ours", *(arguments.peers or every)]))
    repeats = [{name: seconds_of(every[name]) for name in names} for _ in range(arguments.repeats)]
    for name in names:
        times = [repeat[name] for repeat in repeats]
        ratio = statistics.median(repeat[name] / repeat["ours"] for repeat in repeats)
        spread = f"({min(times):.2f} to {max(times):.2f})"
        print(f"{name:14}{statistics.median(times):7.2f} s {spread}{ratio:7.2f}× ours")


if __name__ == "__main__":
    main()
