"""Runs the probe kernel through the real command, and reads what it stored."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
import yaml

HERE = Path(__file__).resolve().parent


def pinned(cores: Collection[int]) -> list[str]:
    return ["taskset", "-c", ",".join(map(str, cores))] if cores else []


class Run:
    """Starts at once, with a store of its own in `scratch`. Runs in one `scratch` share their builds."""

    def __init__(self, scratch: Path, sweep: dict, settings: Sequence[str] = (), cores: Collection[int] = ()):
        self._folder, self._cache = Path(tempfile.mkdtemp(dir=scratch)), scratch / "builds"
        (self._folder / "sweep").mkdir()
        (self._folder / "sweep/trust.yaml").write_text(yaml.safe_dump({"kernel": f"{HERE}/probe", **sweep}))
        command = [sys.executable, "-m", "orchestrator", "--config-dir", str(self._folder), "+sweep=trust"]
        command += [f"store={self._folder}/store", f"build_cache={self._cache}", "measure.evidence=false"]
        with (self._folder / "log").open("w") as log:
            self.process = subprocess.Popen([*pinned(cores), *command, *settings], stdout=log, stderr=log)

    def rows(self) -> pd.DataFrame:
        """Waits for the end. `sample_mean` is the plain mean of a point's samples."""
        self.process.wait()
        found = next(self._folder.glob("store/trust/*/"), None)
        run = found and xr.open_zarr(found, chunks=None)
        if not found or set(run["status"].values) != {"ok"}:
            sys.exit((self._folder / "log").read_text()[-3000:])
        rows = run.drop_dims([name for name in run.dims if name != "point"]).to_dataframe()
        samples = np.split(run["sample_time"].values, rows["sample_count"].cumsum()[:-1])
        return rows.assign(sample_mean=[own.mean() for own in samples])

    def image(self, build_key: str) -> Path:
        """The very file that was timed."""
        for record in self._cache.glob("*/*/build.json"):
            build, _ = json.loads(json.loads(record.read_text())["content"])
            if build["key"] == build_key:
                return record.parent / build["image"]
        raise LookupError(f"the cache has no build {build_key}")
