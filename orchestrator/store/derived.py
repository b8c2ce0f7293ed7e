"""The columns that an older or imported run lacks, worked out from those that it has."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from xarray.core import indexing

from orchestrator.model.runs import RunAttributes
from orchestrator.statistics.verdicts import DRIFT
from orchestrator.store.schema import MISSING, RESULTS, axes_among

_DTYPES = {"text": np.dtypes.StringDType(), "float": np.float64, "int": np.int64}
# The hash of the machine code leaves out which libraries it loads.
_CHOOSES_LIBRARY = re.compile(r"(?<!\S)(?:-[lL]\s*|-Wl,)\S+")
_GPU_NAME = re.compile(r"^NVIDIA (?!Grace)|\b(GPU|GeForce|Tesla|Quadro|Radeon|Instinct)\b")


def completed(stored: xr.Dataset, attributes: RunAttributes) -> xr.Dataset:
    """The run with every column of today's format. What cannot be worked out is missing."""
    absent = [name for name in RESULTS if name not in stored.variables]
    blank = _with(stored, {name: partial(MISSING.get, RESULTS[name]) for name in absent})
    wanted = [*absent, "device_kind"] if attributes.imported_from else absent
    rules: dict[str, Callable[[], Any]] = {
        "code_key": partial(_code_keys, blank),
        "interrupted": partial(_interruptions, blank),
        "device_kind": partial(_device_kinds, blank, attributes),
    }
    return _with(blank, {name: rule for name, rule in rules.items() if name in wanted})


def _with(run: xr.Dataset, columns: Mapping[str, Callable[[], Any]]) -> xr.Dataset:
    """The run with these columns along `point`. Text is a coordinate, as in the store."""
    for name, compute in columns.items():
        lazy = _LazyColumn(compute, run.sizes["point"], _DTYPES[RESULTS[name]])
        column = {name: xr.Variable("point", indexing.LazilyIndexedArray(lazy))}
        run = run.assign_coords(column) if RESULTS[name] == "text" else run.assign(column)
    return run


class _LazyColumn(xr.backends.BackendArray):
    """A column that is computed when it is first read, so that opening a run stays quick."""

    def __init__(self, compute: Callable[[], Any], length: int, dtype: Any) -> None:
        self._compute, self.shape, self.dtype = compute, (length,), np.dtype(dtype)

    @cached_property
    def _values(self) -> np.ndarray:
        return np.full(self.shape, self._compute(), self.dtype)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER, self._read)

    def _read(self, key: Any) -> np.ndarray:
        return np.asarray(self._values[key], self.dtype)


def _table(run: xr.Dataset, *names: str) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(run[name].values.tolist(), dtype=object) for name in names})


def _interruptions(run: xr.Dataset) -> list[bool]:
    """Whether measuring left its note on each row."""
    return ["interrupted: other work" in message for message in run["message"].values.tolist()]


def _code_keys(run: xr.Dataset) -> list[str]:
    """One key for equal machine code at points that differ only in flags, unless their results object."""
    axes = [axis for axis in axes_among(run.variables) if axis != "flags"]
    rows = _table(
        run, *axes, "flags", "code_hash", "device_name", "point_id", "baseline_id", "verdict", "status"
    )
    linked = rows["flags"].map({f: " ".join(_CHOOSES_LIBRARY.findall(f)) for f in set(rows["flags"])})
    alike = rows[[*axes, "code_hash", "device_name"]].assign(linked=linked).astype(str)
    rows["key"] = pd.util.hash_pandas_object(alike, index=False).map("{:016x}".format)
    rows["lo"], rows["hi"] = run["ratio_lo"].values, run["ratio_hi"].values
    return list(rows["key"].mask((rows["code_hash"] == "") | _told_apart(rows), ""))


def _told_apart(rows: pd.DataFrame) -> "pd.Series[bool]":
    """The rows whose verdict or ratio shows that they differ from another with their key."""
    own = pd.MultiIndex.from_frame(rows[["point_id", "key"]])
    like_baseline = pd.MultiIndex.from_frame(rows[["baseline_id", "key"]]).isin(own)
    # Measuring calls a point `same` if it is its baseline's code.
    timed = (rows["status"] == "ok") & rows["verdict"].isin(["faster", "slower", "unclear"])
    sides = rows.assign(faster=rows["verdict"] == "faster", slower=rows["verdict"] == "slower")
    groups = sides.groupby(["key", "baseline_id"])
    opposed = groups["faster"].transform("any") & groups["slower"].transform("any")
    distant = groups["lo"].transform("max") > (1 + DRIFT) * groups["hi"].transform("min")
    return timed & (like_baseline | opposed | distant)


def _device_kinds(run: xr.Dataset, attributes: RunAttributes) -> list[str]:
    """Each row's kind of device, from its device class, else from what ran it. Empty if neither tells."""
    by_name = {node.cpu: "cpu" for node in attributes.nodes.values() if node.cpu}
    by_name |= {gpu.name: "gpu" for node in attributes.nodes.values() for gpu in node.gpus}
    by_class = {"cpu": "cpu", "gpu": "gpu"}
    for name, pool in attributes.settings.cluster.pools.items():
        asks_for_gpu = re.search(r"(^|,)gpu\b", pool.gres or "")
        by_class[name] = pool.kind or by_class.get(name) or ("gpu" if asks_for_gpu else "cpu")

    def kind(stored: str, device: str, name: str) -> str:
        return (
            stored or by_class.get(device) or by_name.get(name) or ("gpu" if _GPU_NAME.search(name) else "")
        )

    return list(map(kind, *(run[name].values.tolist() for name in ("device_kind", "device", "device_name"))))
