"""How plausible a change of regime is between two neighbouring sizes."""

import numpy as np

from analysis.fitting.forms import FIRST_FORM_OF_GROWTH, GROWTH_PRIOR, IS_FREE, POWERS

_CHANGES_PER_CURVE = 0.6
_POWERS = POWERS[FIRST_FORM_OF_GROWTH]
_RISE = np.maximum(_POWERS[:, None] - _POWERS, 0)
_SLACK = 0.2  # For noise, in the log of the time.

# Matrices are by the later regime's leading term, then the earlier one's.
_STEP_SHARE = np.where(_POWERS == 0, 0.05, 0.65)
_STEP_WEIGHT = np.where(IS_FREE[FIRST_FORM_OF_GROWTH], 0.15, 1)  # A free power with steps fits anything.
_ODD_SHARE = 0.05
_BENDS = GROWTH_PRIOR[:, None] * (_RISE > 0.2) * np.where(_POWERS == 0, 1, np.exp(-_RISE))
_BENDS *= (1 - _STEP_SHARE - _ODD_SHARE) / np.maximum(_BENDS.sum(axis=0), 0.05)
_ODD = _ODD_SHARE * 0.3 * GROWTH_PRIOR[:, None]


def change_weights(sizes: np.ndarray, times: np.ndarray, start: int) -> np.ndarray:
    """For a regime that starts at this index: the density of its first time, given the time before.

    A step keeps the growth and raises the cost, as when data leave a cache. A bend is continuous
    and steepens the growth, as when work outgrows a launch. Anything else is rare.
    """
    gap = np.log(sizes[start] / sizes[start - 1])
    excess = np.log(times[start] / times[start - 1]) - _POWERS * gap
    steps = _STEP_SHARE * _STEP_WEIGHT * np.interp(excess, [-_SLACK, 0, _SLACK], [0.05, 0.15, 0.8])
    bends = _BENDS * np.outer(excess < _SLACK, excess > -_SLACK) / (_RISE * gap + _SLACK)
    return np.asarray((np.diag(steps) + bends + _ODD) * (_CHANGES_PER_CURVE / len(sizes)))
