"""How long a report on 100,000 made-up points takes to write, open and filter, beside one on 1,000.

    python benchmarks/fits/large_report.py

Needs the `test` extra and chromium.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from orchestrator.model.rows import Row
from orchestrator.store.location import locate
from orchestrator.store.writer import RunWriter


def write_run(store: Path, blocks: int) -> None:
    rng = np.random.default_rng(0)
    writer = RunWriter(locate(store), "large", {"param_BLOCK": "float"})
    rows = []
    for block, size, number in product(range(1, blocks + 1), 2 ** np.arange(5, 15), range(10)):
        ratio = (1 + number / 7) * rng.lognormal(0, 0.02) if number else 1
        seconds = 1e-9 * size**2 * (1 + block / blocks) * ratio * rng.lognormal(0, 0.02)
        point = {"kernel": "made_up", "variant": "plain", "size": size, "flags": f"-DF={number}"}
        point |= {"param_BLOCK": block, "status": "ok", "verdict": "slower" if number else "baseline"}
        point |= {"point_id": f"{block}-{size}-{number}", "baseline_id": f"{block}-{size}-0"}
        for name, value in (("time", seconds), ("ratio", ratio)):
            point |= {name: value, f"{name}_lo": 0.98 * value, f"{name}_hi": 1.02 * value}
        rows.append(Row.from_columns(point))
    writer.append(rows)
    writer.close()


def timed(action) -> str:
    started = time.perf_counter()
    action()
    return f"{time.perf_counter() - started:.2f} s"


def measure(page, folder: Path, blocks: int) -> None:
    store, report = folder / f"{blocks}.zarr", folder / f"{blocks}.html"
    write_run(store, blocks)
    command = [sys.executable, "-m", "analysis", "report", store, "large", "-o", report]
    writing = timed(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))
    opening = timed(lambda: (page.goto(report.as_uri()), page.wait_for_selector(".point")))
    filtering = timed(lambda: page.fill("#points input", "slower"))
    sorting = timed(lambda: page.click("#points th >> text=time"))
    print(
        f"{100 * blocks:,} points: {report.stat().st_size / 1e6:.1f} MB, write {writing}, "
        f"open to the first figure {opening}, filter {filtering}, sort {sorting}"
    )


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as temporary:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        for block_count in (10, 1000):
            measure(browser.new_page(), Path(temporary), block_count)
