"""Kills processes and damages files at seeded moments, while several users write one store and read it.

    eval "$(.ci/slurm-local up /tmp/slurm)"; python benchmarks/cluster/faults.py

Exits with 1 if a committed row is lost silently, an answer is wrong, or there is a traceback.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil
from harms import RunHarmer, harm_cache, has_rows
from project import ARGUMENTS, write_project
from witness import Witness, attributes, tell

from orchestrator.store.names import owner_mark

FLAGS = ["-O1", "-O2"]
SETTINGS = [
    *("measure=quick", "measure.evidence=false", "build_cache=cache"),
    *("cluster=slurm", "cluster.host=127.0.0.1", "cluster.exclusive=false"),
]
KILLS = ("worker", "job", "driver")
FAULTS = (*KILLS, *("store", "cache") * 8, "live run")  # in these proportions
HARMS = (
    *("rows lost silently", "wrong answers", "tracebacks"),
    *("points twice in a run", "torn reads", "sweeps incomplete", "kernels blamed"),
)
SHARE_DURING_START_UP = 0.2
SHARE_OF_LIVE_RUNS = 0.2
PATIENCE_SECONDS = 600
READING_SECONDS = 4
MOST_ERRORS = 10


class Writer:
    """One user, who runs the same command again until it succeeds, and then starts afresh with a new tag."""

    def __init__(self, user: str, folder: Path, seed: str) -> None:
        self.user, self.folder, self.witness = user, folder, Witness(folder / "results.zarr", user)
        self.random, self.counts, self.tags = random.Random(seed), Counter(), self.witness.sweeps
        self.log = folder / f"{user}.log"
        self._most = Counter()  # rows, by tag
        self._read_at, self._harmer = 0.0, RunHarmer(self.witness)
        self.driver = self._start()

    def work(self, faults: list[str]) -> None:
        """A fault that finds nothing to strike is tried again after the others."""
        waiting = deque((kind, random.Random(self.random.random())) for kind in faults)
        while waiting:
            self._restart()
            kind, chance = waiting.popleft()
            if done := (self._kill if kind in KILLS else self._harm)(kind, chance):
                self.counts[done] += 1
                tell(f"{self.user}: {done}")
            else:
                waiting.append((kind, chance))
                time.sleep(0.2)
        while self._wait(lambda: None) or self.driver.returncode:
            self._restart()

    def _harm(self, kind: str, chance: random.Random) -> str:
        """What was done. Empty if there is nothing to harm yet."""
        if kind == "cache":
            time.sleep(chance.uniform(0, 0.5))
            return harm_cache(self.folder / "cache", chance)
        runs = [run for run in self.witness.runs() if run not in self.witness.harmed and has_rows(run)]
        live = [run for run in runs if self._is_live(run)]
        ended = [run for run in runs if run not in live]
        if kind == "store":
            if live and chance.random() < SHARE_OF_LIVE_RUNS:
                return self._harmer.harm(live[0], False, chance)
            ended = ended[-4:] or self._harmer.undo_oldest()
            return self._harmer.harm(chance.choice(ended), True, chance) if ended else ""
        # One that is about to end could be gone for good, which nothing can tell from a wish.
        run = next((run for run in live if self._has_far_to_go(run)), None)
        if not run:
            return ""
        self.witness.expect_harm(run)
        if not self._has_far_to_go(run):
            del self.witness.harmed[run]
            return ""
        shutil.rmtree(run, ignore_errors=True)
        self._wait(lambda: has_rows(run) and self.witness.is_whole(run))
        if self.driver.poll() == 0 and not self.witness.is_whole(run):
            self.counts["rows lost silently"] += len(self.witness.seen[run])
        return "live runs deleted"

    def _is_live(self, run: Path) -> bool:
        return self.driver.poll() is None and attributes(run)["driver"]["pid"] == self.driver.pid

    def _has_far_to_go(self, run: Path) -> bool:
        stored = attributes(run)
        return stored["planned"] - sum(stored["counts"].values()) > 4 * len(FLAGS)

    def _kill(self, kind: str, chance: random.Random) -> str:
        """What was done. Empty if the driver ended first."""
        delay, is_early = chance.uniform(0, 1.5), chance.random() < SHARE_DURING_START_UP
        before = self._measured()
        self._wait(
            lambda: (is_early or self._measured() > before or self._has_lost_count()) and self._worker()
        )
        time.sleep(delay)
        worker = self._wait(self._worker)
        if self.driver.poll() is not None:
            return ""
        self._read_newest()
        try:
            if kind == "job":
                subprocess.run(["scancel", worker.environ()["SLURM_JOB_ID"]], check=True)
            else:
                (worker if kind == "worker" else psutil.Process(self.driver.pid)).kill()
        except (psutil.Error, KeyError):
            return ""
        self._wait(lambda: self._worker() != worker)
        if kind == "driver":
            self.driver.wait()
            self._restart()
        return f"{kind}s killed"

    def _restart(self) -> None:
        status = self.driver.poll()
        if status is None:
            return
        if status == 0:
            self.witness.forget_mended()
            self.tags.append(f"{self.user}-{len(self.tags)}")
        self.counts["drivers that stopped with an error"] += status > 0
        assert self.counts["drivers that stopped with an error"] < MOST_ERRORS, self.log.read_text()
        self.driver = self._start()

    def _start(self) -> subprocess.Popen:
        self._jobs = tempfile.mkdtemp(prefix="jobs-", dir=self.folder)
        own = [f"tag={self.tags[-1]}", f"cluster.job_folder={self._jobs}"]
        with self.log.open("a") as log:
            command = [sys.executable, "-m", "orchestrator", *ARGUMENTS, *SETTINGS, *own]
            env = {**os.environ, "LOGNAME": self.user}
            return subprocess.Popen(command, cwd=self.folder, env=env, stdout=log, stderr=log)

    def _wait(self, condition: Callable):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()) and self.driver.poll() is None:
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.4)
            if time.monotonic() > self._read_at + READING_SECONDS:
                self._read_newest()
        return found

    def _read_newest(self) -> None:
        for run in self.witness.runs()[-1:]:
            self.witness.read(run)
        self._read_at = time.monotonic()

    def _worker(self) -> psutil.Process | None:
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if any(word.startswith(self._jobs) for word in process.cmdline()):
                    return process
        return None

    def _has_lost_count(self) -> bool:
        """After damage to the sweep under way, its rows may be measured again, and any rows will do."""
        mark = owner_mark(self.user, self.tags[-1])
        is_harmed = any(mark in run.name for run in list(self.witness.harmed))
        return is_harmed and any(
            run in self.witness.harmed or has_rows(run) for run in self.witness.runs()[-1:]
        )

    def _measured(self) -> int:
        """The most rows that the sweep under way has had, so that copied ones do not count as progress."""
        for run in self.witness.runs()[-1:]:
            if run not in self.witness.harmed and (stored := attributes(run)):
                self._most[stored["tag"]] = max(self._most[stored["tag"]], stored["counts"].get("ok", 0))
        return self._most.total()


def one_user(user: str, folder: Path, faults: list[str], options: argparse.Namespace) -> Counter:
    writer = Writer(user, folder, f"{options.seed}-{user}")
    try:
        writer.work(faults)
    finally:
        writer.driver.terminate()
    writer.witness.audit(writer.log.read_text(), options.batches * len(FLAGS))
    return writer.counts + writer.witness.counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in (("faults", 300), ("writers", 4), ("batches", 24), ("seed", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options, started = parser.parse_args(), time.monotonic()
    faults = list(islice(cycle(FAULTS), options.faults))
    random.Random(options.seed).shuffle(faults)
    with (
        tempfile.TemporaryDirectory(prefix="faults-", dir=".") as name,
        ProcessPoolExecutor(options.writers) as pool,
    ):
        folder = Path(name).absolute()
        write_project(folder, range(1, options.batches + 1), FLAGS, nap_microseconds=80_000)
        shares = {f"user{n}": faults[n :: options.writers] for n in range(options.writers)}
        working = [pool.submit(one_user, user, folder, own, options) for user, own in shares.items()]
        totals = sum((done.result() for done in working), Counter())
    for name in (*sorted(totals.keys() - HARMS), *HARMS):
        print(f"{name}: {totals[name]}")
    print(f"seconds: {time.monotonic() - started:.0f}")
    return int(any(totals[name] for name in HARMS))


if __name__ == "__main__":
    raise SystemExit(main())
