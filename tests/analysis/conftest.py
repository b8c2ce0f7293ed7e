import hashlib
import json
from dataclasses import dataclass

import numpy as np
import pytest

from analysis.__main__ import main
from orchestrator.model.rows import Row
from orchestrator.statistics.intervals import median_interval
from orchestrator.store import schema
from orchestrator.store.location import locate
from orchestrator.store.writer import RunWriter

DEFAULTS = {
    "kernel": "add2d",
    "variant": "plain",
    "size": 1024,
    "device": "cpu",
    "toolchain": "gcc",
    "flags": "-O2",
    "threads": 1,
    "ranks": 1,
    "status": "ok",
    "checked_against": "reference",
    "node": "node1",
    "device_name": "Test CPU",
    "measured_at": 1.8e9,
}


def _row(point, run_name):
    values = {**DEFAULTS, "measured_in": run_name, **point}
    coordinates = [(axis, values[axis]) for axis in schema.axes_among(values) if axis != "region"]
    values.setdefault("point_id", hashlib.sha256(repr(coordinates).encode()).hexdigest()[:16])
    values.setdefault("device_kind", values["device"])
    values.setdefault("code_key", values.get("code_hash", ""))
    series = {name: values.pop(name) for table in schema.SERIES.values() for name in table if name in values}
    if "time" in values and "sample_time" not in series and "time_lo" not in values:
        series["sample_time"] = values["time"] * np.linspace(0.99, 1.01, 11)
    for table in ("sample", "paired"):
        if f"{table}_time" in series:
            series.setdefault(f"{table}_round", range(len(series[f"{table}_time"])))
    if "sample_time" in series:
        time = median_interval(series["sample_time"])
        rounds = len(set(series["sample_round"]))
        values = {"time": time.estimate, "time_lo": time.lo, "time_hi": time.hi, "rounds": rounds, **values}
    return Row.from_columns(values | series)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "results.zarr"


@pytest.fixture
def write_run(store):
    """Writes a run and returns `sweep/run`. A point is a dict of columns, series among them.

    `time` alone gets 11 samples within 1%; `sample_time` alone gets its time and interval.
    """

    def write(points, sweep="demo", *, tag="", state="finished", builds=(), **attributes):
        points = list(points)
        extra_axes = {
            name: "text" if isinstance(value, str) else "float"
            for point in points
            for name, value in point.items()
            if schema.is_axis(name) and name not in schema.AXES
        }
        writer = RunWriter(locate(store), sweep, extra_axes, tag, {"planned": len(points), **attributes})
        writer.append([_row(point, writer.name) for point in points])
        writer.add_builds(builds)
        writer.commit() if state == "running" else writer.close(state)
        return f"{sweep}/{writer.name}"

    return write


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


@pytest.fixture
def analyse(store, capsys):
    """`analyse("show", "demo", "--json")` runs that command on the store."""

    def run(command, *arguments):
        capsys.readouterr()
        try:
            status = main([command, str(store), *map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run
