"""Which points of a stored run solve the same problem, so that one of them can be the best."""

from collections.abc import Iterator

import pandas as pd

from analysis.points import PROBLEM_AXES, axes_of
from orchestrator.model.runs import RunAttributes


def problem_axes(frame: pd.DataFrame, attributes: RunAttributes) -> list[str]:
    """The axes that say what is computed, rather than how. `frame` holds the rows of every variant."""
    declared = attributes.problem_axes or _searched(attributes)
    named = {*PROBLEM_AXES, *(axis for axes in declared.values() for axis in axes)}
    compared = attributes.compared
    if "variant" in compared:
        named |= set(_shared_params(frame[~frame["kernel"].isin(list(declared))])) - set(compared)
    return [axis for axis in axes_of(frame.columns) if axis in named]


def _searched(attributes: RunAttributes) -> dict[str, list[str]]:
    """By kernel, the axes of a search's problems, for a run that does not declare them."""
    problems = [found.problem for found in attributes.search.problems] if attributes.search else []
    return {problem["kernel"]: list(problem) for problem in problems if problem}


def _shared_params(frame: pd.DataFrame) -> Iterator[str]:
    """The params that all of a kernel's variants take, and that so cannot belong to one's method."""
    params = [axis for axis in axes_of(frame.columns) if axis.startswith("param_")]
    for _, rows in frame.groupby("kernel"):
        if rows["variant"].nunique() > 1:
            yield from (axis for axis in params if (rows[axis].notna() & (rows[axis] != "")).all())
