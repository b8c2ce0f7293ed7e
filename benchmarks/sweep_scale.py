"""How planning, time per point, the driver's memory and resuming grow with a sweep and its store.

python benchmarks/sweep_scale.py [plan] [points] [memory] [resume]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

KERNEL = Path(__file__).resolve().parent / "throughput" / "triad"
FLAGS = ["-O0", "-O1", "-O2", "-O3", "-Os", "-O2 -funroll-loops", "-O3 -march=native", "-O3 -ffast-math"]


def sweep(folder: str, *settings: str, status: int = 0) -> tuple[float, int]:
    """Seconds, and the peak resident bytes of the driver, which holds the embedded worker too."""
    command = [
        sys.executable,
        "-m",
        "orchestrator",
        f"sweep.kernel={KERNEL}",
        f"sweep.flags={json.dumps(FLAGS)}",
    ]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [*command, "measure=quick", *settings],
        cwd=folder,
        env={**os.environ, "XDG_CACHE_HOME": folder},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    assert process.returncode == status
    return time.perf_counter() - start, peak


def sizes(count: int, first: int = 1000) -> str:
    return f"sweep.size={{start:{first},stop:{first + count - 1},step:1}}"


def with_repeats(points: int) -> list[str]:
    """The same 250 sizes however many points there are, so that each point is the same work."""
    return [sizes(250), f"sweep.env.REPEAT=[{','.join(map(str, range(points // 250 // len(FLAGS))))}]"]


def plan(folder: str) -> None:
    shapes = {
        "250 sizes": with_repeats(1_000_000),
        "with a rule": [*with_repeats(1_000_000), "sweep.where=['size % 7 > 0']"],
        "125,000 sizes": [sizes(125_000)],
    }
    for name, settings in shapes.items():
        print(f"a million points, {name}: planned in {sweep(folder, *settings, 'dry_run=true')[0]:.1f} s")
    toggles = json.dumps([f"-DT{index}" for index in range(60)])
    print(
        f"2^60 toggles: refused in {sweep(folder, sizes(1), f'sweep.toggles={toggles}', status=2)[0]:.2f} s"
    )


def points(folder: str) -> None:
    each = {
        n: sweep(folder, *with_repeats(n), f"store={n}.zarr", f"build_cache={n}")[0] / n
        for n in (2000, 20_000)
    }
    for count, seconds in each.items():
        print(f"{count:,} points: {seconds * 1e3:.2f} ms each, {seconds / each[2000]:.2f}×")


def memory(folder: str) -> None:
    seconds, peak = sweep(folder, *with_repeats(100_000))
    print(f"100,000 points: {seconds:.0f} s, driver's peak {peak / 1e6:.0f} MB")


def resume(folder: str) -> None:
    sweep(folder, sizes(25))
    alone = sweep(folder, sizes(25))[0]
    (run,) = Path(folder, "results.zarr", "sweep").glob("2*")
    for index in range(999):  # Older runs by the same user, with the same tag.
        run.with_name(f"2000{index:04}{run.name[8:]}").symlink_to(run)
    among_many = sweep(folder, sizes(25))[0]
    one_more = sweep(folder, sizes(26))[0]
    print(f"resume of 1 run: {alone:.2f} s; of 1,000: {among_many:.2f} s; with a new size: {one_more:.2f} s")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("plan", "points", "memory", "resume"):
        with tempfile.TemporaryDirectory() as scratch:
            {"plan": plan, "points": points, "memory": memory, "resume": resume}[name](scratch)
