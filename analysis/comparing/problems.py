"""Which points of a stored run solve the same problem, so that one of them can be the best."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from analysis.points import PROBLEM_AXES, axes_of
from orchestrator.model.runs import RunAttributes


def problem_axes(frame: pd.DataFrame, attributes: RunAttributes, along: Sequence[str] = ()) -> list[str]:
    """The axes that say what is computed, rather than how. `frame` holds the rows of every variant.

    `along` are the axes to be compared, if they are not the sweep's own.
    """
    named = {*PROBLEM_AXES, *(axis for axes in _declared(attributes).values() for axis in axes)}
    if along or "variant" in attributes.compared:
        shared = _shared_params(frame, attributes, least_variants=1 if along else 2)
        named |= set(shared) - set(along or attributes.compared)
    return [axis for axis in axes_of(frame.columns) if axis in named and axis not in along]


def possible_inputs(frame: pd.DataFrame, attributes: RunAttributes, per: Sequence[str]) -> list[str]:
    """The params that are taken for methods, although nothing in the run says that they are no inputs."""
    shared = set(_shared_params(frame, attributes, least_variants=1)) - {*per, *attributes.compared}
    return sorted(axis for axis in shared if frame[axis].nunique() > 1)


def _declared(attributes: RunAttributes) -> Mapping[str, Sequence[str]]:
    return attributes.problem_axes or _searched(attributes)


def _searched(attributes: RunAttributes) -> dict[str, list[str]]:
    """By kernel, the axes of a search's problems, for a run that does not declare them."""
    problems = [found.problem for found in attributes.search.problems] if attributes.search else []
    return {problem["kernel"]: list(problem) for problem in problems if problem}


def _shared_params(frame: pd.DataFrame, attributes: RunAttributes, least_variants: int) -> Iterator[str]:
    """The params that all of a kernel's variants take, and that so cannot belong to one's method.

    Kernels whose problems are declared are left out.
    """
    params = [axis for axis in axes_of(frame.columns) if axis.startswith("param_")]
    undeclared = frame.loc[~frame["kernel"].isin(list(_declared(attributes))), ["kernel", "variant", *params]]
    for _, rows in undeclared.groupby("kernel") if params else ():
        if rows["variant"].nunique() >= least_variants:
            yield from (axis for axis in params if (rows[axis].notna() & (rows[axis] != "")).all())
