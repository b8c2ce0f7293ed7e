"""Reads the store of the fault benchmark, remembers what was committed, and judges the product's answers."""

import io
import json
import sys
import traceback
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path

import numpy as np
import xarray as xr

import analysis
from analysis.__main__ import main as analysis_main
from orchestrator.errors import RunError
from orchestrator.store.names import COMMIT_MARK, owner_mark

Rows = list[tuple[str, float]]  # each point's id and time


def tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def attributes(run: Path) -> dict:
    """Empty for a run whose metadata is lost."""
    with suppress(OSError, ValueError, KeyError):
        return json.loads((run / "zarr.json").read_text())["attributes"]
    return {}


class Witness:
    """Opens one user's runs with plain xarray. About those that were harmed, it asks the product."""

    def __init__(self, store: Path, user: str) -> None:
        self.store, self.user, self.counts = store, user, Counter()
        self.sweeps = [f"{user}-0"]  # the tag of each
        self.seen: dict[Path, Rows] = {}
        self.tags: dict[Path, str] = {}
        self.harmed: dict[Path, xr.Dataset] = {}  # each as it was before

    def runs(self) -> list[Path]:
        patterns = (f"bench/*{owner_mark(self.user, tag)}*/{COMMIT_MARK}" for tag in self.sweeps)
        return sorted(path.parents[1] for pattern in patterns for path in self.store.glob(pattern))

    def read(self, run: Path) -> None:
        if run not in self.harmed:
            self.counts["reads"] += 1
            try:
                self._remember(run, xr.open_zarr(run, chunks=None))
            except Exception as error:
                self._count("torn reads", f"{run}: {error!r}")

    def expect_harm(self, run: Path) -> None:
        self.read(run)
        self.harmed[run] = analysis.load(self.store, f"bench/{run.name}").load()

    def is_whole(self, run: Path) -> bool:
        """Whether the product opens a harmed run. It must give every value as before, or name it."""
        try:
            loaded = analysis.load(self.store, f"bench/{run.name}").load()
            for name, column in self.harmed[run].variables.items():
                assert loaded[name].variable[: len(column)].equals(column), name
            self._remember(run, loaded)
            return True
        except RunError as error:
            self._require(run.name in str(error), f"{run} is not named: {error}")
        except AssertionError as error:
            self._count("wrong answers", f"{run} has changed: {error}")
        except Exception:
            self._count("tracebacks", traceback.format_exc())
        return False

    def question(self, run: Path, has_ended: bool, command: str) -> None:
        """Puts the commands to a run that has just been harmed. A live one may mend itself at any moment."""
        is_damaged = not self.is_whole(run)
        self.counts["harmed runs that were named" if is_damaged else "harmed runs that read as before"] += 1
        status, _, errors = self._ask(command, f"bench/{run.name}")
        if not has_ended:
            return
        verified, report, _ = self._ask("verify", f"bench/{run.name}")
        if is_damaged:
            self._require(status == 1 and run.name in errors, f"{command} accepts {run}: {status} {errors}")
            self._require(verified == 1 and run.name in report, f"verify accepts {run}")
        if is_damaged and self.harmed[run].attrs["state"] == "finished":
            status, _, errors = self._ask("check", "bench", "--tag", self.tags[run])
            self._require(
                status == 1 and run.name in errors, f"the gate passes over {run}: {status} {errors}"
            )

    def forget_mended(self) -> None:
        """Goes back to plain xarray for the runs that were harmed while live, and have finished whole."""
        for run, before in list(self.harmed.items()):
            if (before.attrs["state"], attributes(run).get("state")) == (
                "running",
                "finished",
            ) and self.is_whole(run):
                del self.harmed[run]

    def check_history(self) -> None:
        """Every time that `history` gives for this user is one that was committed."""
        intact = [run for run in self.runs() if run not in self.harmed]
        for run in [run for run in intact if attributes(run)["state"] == "finished"][-1:]:
            status, text, errors = self._ask("history", f"bench/{run.name}", "--runs", "3", "--json")
            self._require(status == 0, f"damage to other runs stops history: {errors}")
            entries = [e for p in json.loads(text)["points"] for e in p["runs"]] if status == 0 else []
            for other in {run.parent / entry["run"] for entry in entries} & set(self.runs()):
                self.is_whole(other) if other in self.harmed else self.read(other)
                given = {entry["time"] for entry in entries if entry["run"] == other.name}
                self._require(given == {time for _, time in self.seen[other]}, f"history of {other}")

    def audit(self, log: str, points: int) -> None:
        """What any run of a sweep had committed is in its last run, unless its user was told of damage."""
        for run in self.runs():
            self.read(run)
        damaged = [run for run in list(self.harmed) if not self.is_whole(run)]
        for tag in self.sweeps:
            *earlier, last = runs = sorted(run for run, own in self.tags.items() if own == tag)
            named = [run for run in runs if f"{run.name} is damaged" in log]
            self.counts["sweeps"] += 1
            self.counts["rows"] += len(self.seen[last])
            if last in damaged:
                continue
            is_complete = attributes(last)["state"] == "finished" and len(dict(self.seen[last])) == points
            self.counts["sweeps incomplete"] += not is_complete
            lost = {row: run for run in earlier for row in set(self.seen[run]) - set(self.seen[last])}
            for run in lost.values():
                is_told = bool(named) and run <= named[-1]
                self.counts["rows measured again after a notice" if is_told else "rows lost silently"] += 1
        self.counts["runs"] = len(self.tags)
        self.counts["tracebacks"] += log.count("Traceback")

    def _remember(self, run: Path, data: xr.Dataset) -> None:
        times, counts, samples = (data[name].values for name in ("time", "sample_count", "sample_time"))
        for message in data["message"].values[data["status"].values != "ok"]:
            self._count("kernels blamed", f"{run}: {message}")
        assert counts.sum() == len(samples)
        assert (data["size"].values > 0).all()
        medians = [np.median(own) for own in np.split(samples, np.cumsum(counts))[:-1]]
        np.testing.assert_allclose(times, medians, equal_nan=False)
        rows = list(zip(data["point_id"].values.tolist(), times.tolist(), strict=True))
        self.counts["rows lost silently"] += len(set(self.seen.get(run, ())) - set(rows))
        self.counts["points twice in a run"] += len(rows) - len(dict(rows))
        self.seen[run], self.tags[run] = rows, data.attrs["tag"]

    def _ask(self, command: str, *arguments: str) -> tuple[int, str, str]:
        self.counts["commands"] += 1
        with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
            try:
                status = analysis_main([command, str(self.store), *arguments])
            except Exception:
                status = -1
                traceback.print_exc()
        if status < 0:
            self._count("tracebacks", errors.getvalue())
        return status, output.getvalue(), errors.getvalue()

    def _require(self, is_right: bool, complaint: str) -> None:
        if not is_right:
            self._count("wrong answers", complaint)

    def _count(self, harm: str, detail: str) -> None:
        self.counts[harm] += 1
        tell(f"{harm}: {detail}")
