"""The evidence that concerns one point."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

import xarray as xr
from msgspec.structs import replace

from analysis.points import PointValues
from orchestrator.model.evidence import Evidence, FunctionFacts

_CALL_LEVELS = 4


def _reached(functions: Mapping[str, FunctionFacts], starts: list[str]) -> set[str]:
    reached: set[str] = set()
    while starts:
        if (name := starts.pop()) in functions and name not in reached:
            reached.add(name)
            starts += functions[name].uses
    return reached


def _narrowed(evidence: Evidence, entry: str) -> Evidence:
    """The evidence without what only the source's other entries use."""
    if kernels := {name: k for name, k in evidence.kernels.items() if name in entry.split(";")}:
        return replace(evidence, kernels=kernels)
    functions = evidence.functions
    if entry not in functions:
        return evidence
    exported = [name for name, function in functions.items() if function.exported]
    others = _reached(functions, exported) - _reached(functions, [entry])
    loops = []
    for loop in evidence.loops:
        code = tuple(code for code in loop.code if code.function not in others)
        if code or not loop.code:
            loops.append(replace(loop, code=code))
    kept = {name: function for name, function in functions.items() if name not in others}
    return replace(evidence, loops=tuple(loops), functions=kept)


def _with_call_depths(evidence: Evidence) -> Evidence:
    """The evidence with each function's loops as much deeper as the loops around its calls."""
    calls = [(name, callee, 0) for name, function in evidence.functions.items() for callee in function.uses]
    copies = [code for loop in evidence.loops for code in loop.code]
    calls += [(code.function, callee, code.depth) for code in copies for callee in code.calls]
    around: Counter[str] = Counter()
    for _ in range(_CALL_LEVELS):
        for caller, callee, depth in calls:
            if caller != callee:
                around[callee] = max(around[callee], around[caller] + depth)
    loops = (
        replace(
            loop, code=tuple(replace(code, depth=code.depth + around[code.function]) for code in loop.code)
        )
        for loop in evidence.loops
    )
    return replace(evidence, loops=tuple(loops))


class Builds:
    """The builds of a run. Each one's evidence is decoded when it is first asked for."""

    def __init__(self, dataset: xr.Dataset) -> None:
        self._dataset = dataset
        self._decoded: dict[tuple[str, str], Evidence] = {}

    @cached_property
    def _columns(self) -> dict[str, dict[str, str]]:
        if "build_id" not in self._dataset.variables:
            return {"build_command": {}, "build_evidence": {}}
        keys = self._dataset["build_id"].values.tolist()
        return {
            name: dict(zip(keys, self._dataset[name].values.tolist(), strict=True))
            for name in ("build_command", "build_evidence")
        }

    def command(self, row: PointValues) -> str:
        return self._columns["build_command"].get(row["build_key"], "")

    def evidence(self, row: PointValues) -> Evidence:
        key = row["build_key"], row["entry"]
        if key not in self._decoded:
            stored = Evidence.from_json(self._columns["build_evidence"].get(key[0], ""))
            self._decoded[key] = _with_call_depths(_narrowed(stored, key[1]))
        return self._decoded[key]
