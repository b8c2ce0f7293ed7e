"""A Gaussian process over a branch's results, which says which untried positions are worth a look."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from orchestrator.search.branches import Branch, Position

_REMEMBERED = 100  # of the best results, and as many of the latest: the cost is cubic
_REACH = 0.6  # how far results stay alike, as a share of the space's diagonal
_NOISE = 0.01  # as a share of the results' variance
_OPTIMISM = 2.0  # standard deviations


def most_promising_first(
    branch: Branch,
    candidates: Sequence[Position],
    results: Mapping[Position, float],
    pending: Sequence[Position],
) -> list[Position]:
    """Sorts the candidates. `results` are seconds, infinite for a failure; `pending` have none yet."""
    known = list(
        dict.fromkeys(
            [*sorted(results, key=results.__getitem__)[:_REMEMBERED], *list(results)[-_REMEMBERED:]]
        )
    )
    logs = np.log([results[position] for position in known])
    if not np.isfinite(logs).any():
        return list(candidates)
    logs = np.minimum(logs, logs[np.isfinite(logs)].max())
    standardised = (logs - logs.mean()) / (logs.std() or 1)

    covered, count = [*known, *pending[-_REMEMBERED:]], len(known)
    among = _likeness(branch, covered, covered) + _NOISE * np.eye(len(covered))
    across = _likeness(branch, covered, candidates)
    mean = np.linalg.solve(among[:count, :count], standardised) @ across[:count]
    variance = 1 - (across * np.linalg.solve(among, across)).sum(axis=0)
    return [candidates[index] for index in np.argsort(mean - _OPTIMISM * np.sqrt(variance.clip(0)))]


def _likeness(branch: Branch, these: Sequence[Position], those: Sequence[Position]) -> NDArray[np.float64]:
    """The Matérn 3/2 kernel. Each axis is one unit long, and unordered values are all one unit apart."""
    squares = np.zeros((len(these), len(those)))
    for axis, (ours, theirs) in enumerate(zip(np.transpose(these), np.transpose(those), strict=True)):
        gaps = np.subtract.outer(ours, theirs)
        squares += (gaps / (branch.lengths[axis] - 1)) ** 2 if branch.is_ordered[axis] else gaps != 0
    distance = np.sqrt(3 * squares) / (_REACH * math.sqrt(len(branch.lengths)))
    likeness: NDArray[np.float64] = (1 + distance) * np.exp(-distance)
    return likeness
