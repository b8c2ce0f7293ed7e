"""Kills workers, jobs and drivers at seeded moments, while several users write one store and one reads it.

    eval "$(.ci/slurm-local up /tmp/slurm)"; python benchmarks/cluster/faults.py

Exits with 1 if a committed row is lost, a point is twice in a run, a read is torn or a sweep is incomplete.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import xarray as xr
from project import ARGUMENTS, write_project

FLAGS = ["-O1", "-O2"]
SETTINGS = [
    *("measure=quick", "measure.evidence=false", "build_cache=cache"),
    *("cluster=slurm", "cluster.host=127.0.0.1", "cluster.exclusive=false"),
]
FAULTS = ("worker", "job", "driver")
SHARE_DURING_START_UP = 0.2
PATIENCE_SECONDS = 600

Rows = list[tuple[str, float]]  # each point's id and time


def attributes(run: Path) -> dict:
    return json.loads((run / "zarr.json").read_text())["attributes"]


class Reader:
    """Opens runs with plain xarray, and remembers every row that it has seen."""

    def __init__(self, store: Path) -> None:
        self.store, self.counts = store, Counter()
        self.seen: dict[Path, Rows] = {}
        self._lock = threading.Lock()

    def runs(self) -> list[Path]:
        return sorted(path.parent for path in self.store.glob("bench/*/zarr.json"))

    def read(self, run: Path) -> Rows:
        with self._lock:
            self.counts["reads"] += 1
            try:
                rows = self._whole_rows(run)
            except Exception as error:
                print(f"Torn read of {run}: {error!r}", file=sys.stderr)
                self.counts["torn reads"] += 1
                return []
            self.counts["rows lost"] += len(set(self.seen.get(run, ())) - set(rows))
            self.counts["points twice in a run"] += len(rows) - len(dict(rows))
            self.seen[run] = rows
            return rows

    def _whole_rows(self, run: Path) -> Rows:
        data = xr.open_zarr(run, chunks=None)
        times, counts, samples = (data[name].values for name in ("time", "sample_count", "sample_time"))
        self.counts["kernels blamed"] += int((data["status"].values != "ok").sum())
        assert counts.sum() == len(samples)
        assert (data["size"].values > 0).all()
        medians = [np.median(own) for own in np.split(samples, np.cumsum(counts))[:-1]]
        np.testing.assert_allclose(times, medians, equal_nan=False)
        return list(zip(data["point_id"].values.tolist(), times.tolist(), strict=True))


class Writer:
    """One user, who runs the same command again until it succeeds, and then starts afresh with a new tag."""

    def __init__(self, user: str, folder: Path, reader: Reader, seed: str) -> None:
        self.user, self.folder, self.reader = user, folder, reader
        self.random, self.counts, self.tags = random.Random(seed), Counter(), [f"{user}-0"]
        self._most = Counter()  # rows, by tag
        self.driver = self._start()

    def work(self, faults: int) -> None:
        for _ in range(faults):
            kind, delay = self.random.choice(FAULTS), self.random.uniform(0, 1.5)
            is_early = self.random.random() < SHARE_DURING_START_UP
            while not self._strike(kind, delay, is_early):
                self._restart()
            self.counts[f"{kind}s killed"] += 1
            print(f"{self.user}: killed the {kind} at {self._measured()} rows", file=sys.stderr)
        while self.driver.wait(PATIENCE_SECONDS):
            self._restart()

    def _strike(self, kind: str, delay: float, is_early: bool) -> bool:
        """False if the driver ended first."""
        before = self._measured()
        self._wait(lambda: (is_early or self._measured() > before) and self._worker())
        time.sleep(delay)
        worker = self._wait(self._worker)
        if self.driver.poll() is not None:
            return False
        for run in self._newest_run():
            self.reader.read(run)
        try:
            if kind == "job":
                subprocess.run(["scancel", worker.environ()["SLURM_JOB_ID"]], check=True)
            else:
                (worker if kind == "worker" else psutil.Process(self.driver.pid)).kill()
        except (psutil.Error, KeyError):
            return False
        self._wait(lambda: self._worker() != worker)
        if kind == "driver":
            self.driver.wait()
            self._restart()
        return True

    def _restart(self) -> None:
        status = self.driver.poll()
        if status is None:
            return
        if status == 0:
            self.tags.append(f"{self.user}-{len(self.tags)}")
        self.counts["drivers that stopped with an error"] += status > 0
        assert self.counts["drivers that stopped with an error"] < 5, self._log.read_text()
        self.driver = self._start()

    def _start(self) -> subprocess.Popen:
        self._jobs = tempfile.mkdtemp(prefix="jobs-", dir=self.folder)
        self._log = self.folder / f"{self.user}.log"
        own = [f"tag={self.tags[-1]}", f"cluster.job_folder={self._jobs}"]
        with self._log.open("a") as log:
            command = [sys.executable, "-m", "orchestrator", *ARGUMENTS, *SETTINGS, *own]
            env = {**os.environ, "LOGNAME": self.user}
            return subprocess.Popen(command, cwd=self.folder, env=env, stdout=log, stderr=log)

    def _wait(self, condition: Callable):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()) and self.driver.poll() is None:
            assert time.monotonic() < deadline, self._log.read_text()
            time.sleep(0.4)
        return found

    def _worker(self) -> psutil.Process | None:
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if any(word.startswith(self._jobs) for word in process.cmdline()):
                    return process
        return None

    def _newest_run(self) -> list[Path]:
        mine = (run for run in reversed(self.reader.runs()) if attributes(run)["user"] == self.user)
        return [run] if (run := next(mine, None)) else []

    def _measured(self) -> int:
        """The most rows that the sweep under way has had, so that copied ones do not count as progress."""
        for run in self._newest_run():
            stored = attributes(run)
            self._most[stored["tag"]] = max(self._most[stored["tag"]], stored["counts"].get("ok", 0))
        return self._most.total()


def audit(reader: Reader, tags: list[str], points: int) -> None:
    """Whatever any run of a sweep had committed is in its last run, with the same time."""
    runs = {run: (attributes(run), reader.read(run)) for run in reader.runs()}
    for tag in tags:
        *earlier, (last, rows) = [entry for entry in runs.values() if entry[0]["tag"] == tag]
        reader.counts["sweeps"] += 1
        reader.counts["rows"] += len(rows)
        reader.counts["sweeps incomplete"] += last["state"] != "finished" or len(dict(rows)) != points
        reader.counts["rows lost"] += len({row for _, own in earlier for row in own} - set(rows))
    reader.counts["runs"] = len(runs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in (("faults", 100), ("writers", 4), ("batches", 100), ("seed", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(prefix="faults-", dir=".") as name,
        ThreadPoolExecutor(options.writers) as pool,
    ):
        folder = Path(name).absolute()
        write_project(folder, range(1, options.batches + 1), FLAGS, nap_microseconds=20_000)
        reader = Reader(folder / "results.zarr")
        writers = [Writer(f"user{n}", folder, reader, f"{options.seed}-{n}") for n in range(options.writers)]
        shares = [len(range(n, options.faults, options.writers)) for n in range(options.writers)]
        working = list(map(pool.submit, [writer.work for writer in writers], shares))
        try:
            while wait(working, timeout=1).not_done:
                for run in random.sample(newest := reader.runs()[-options.writers :], min(1, len(newest))):
                    reader.read(run)
            for done in working:
                done.result()
        finally:
            for writer in writers:
                writer.driver.terminate()
        audit(reader, [tag for writer in writers for tag in writer.tags], options.batches * len(FLAGS))
    totals = sum((writer.counts for writer in writers), reader.counts)
    harms = ("rows lost", "points twice in a run", "torn reads", "sweeps incomplete", "kernels blamed")
    for name in (*sorted(totals.keys() - harms), *harms):
        print(f"{name}: {totals[name]}")
    return int(any(totals[name] for name in harms))


if __name__ == "__main__":
    raise SystemExit(main())
