"""Runs the cases through the real command, in one sweep."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import xarray as xr
import yaml
from cases import FLAGS, TWIN, Case, Result


def judge(cases: Sequence[Case], scratch: Path, settings: Sequence[str]) -> dict[str, Result]:
    sweep = {
        "cases": [
            {"kernel": str(case.folder), "variant": variant, "size": case.size}
            for case in cases
            for variant in (TWIN, case.variant)
        ],
        "flags": {"gcc": [FLAGS]},
        "baseline": {"variant": TWIN},
    }
    (scratch / "sweep").mkdir()
    (scratch / "sweep/misleading.yaml").write_text(yaml.safe_dump(sweep))
    command = [sys.executable, "-m", "orchestrator", "--config-dir", str(scratch), "+sweep=misleading"]
    command += [f"store={scratch}/store", "measure.evidence=false", "measure.energy=false", *settings]
    log = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
    found = next(scratch.glob("store/misleading/*/"), None)
    if not found:
        return {case.name: Result("failed", message=log[-2000:]) for case in cases}
    run = xr.open_zarr(found, chunks=None)
    table = run.drop_dims([name for name in run.dims if name != "point"]).to_dataframe()
    rows = {(row.kernel, row.variant, row.size): row for row in table.itertuples()}
    return {
        case.name: _result(*(rows.get((case.kernel, name, case.size)) for name in (case.variant, TWIN)))
        for case in cases
    }


def _result(row, twin) -> Result:
    if not row or not twin:
        return Result("failed", message="the run ended before it")
    if twin.status != "ok":
        return Result("failed", message=f"its twin is {twin.status}: {twin.message}")
    if row.status == "ok":
        return Result("accepted", row.ratio, row.message, row.timed_as)
    state = "refused" if row.status in ("wrong", "crashed") else "failed"
    return Result(state, message=f"{row.status}: {row.message}")
