"""How far a point's time may move between runs before that means something. All values are logarithms."""

import math

import numpy as np
from scipy import special

# The chance that noise alone raises an alarm in a run, shared among its points.
FALSE_ALARM_RATE = 0.002

# Between two runs, with no history, only a change beyond these ratios counts. A change in the code is a
# reason to expect one in the time; the same code is a reason to blame the machine.
GROSS = {"changed": math.log(1.25), "unknown": math.log(1.5), "same": math.log(2.0)}

_PEER_WEIGHT = 4  # The other points together weigh as much as this many runs of the point itself.
_PRIOR_FREEDOM = (
    8  # `GROSS`, not a wide t quantile, guards a short history: a gross change has to get through.
)
_CLIP = 3.0


def _median_of_rows(values: np.ndarray) -> np.ndarray:
    """NaN for a row with no values, without NumPy's warning."""
    ordered = np.sort(values, axis=1)
    count = np.isfinite(values).sum(axis=1)
    rows = np.arange(len(values))
    return np.asarray((ordered[rows, np.maximum(count - 1, 0) // 2] + ordered[rows, count // 2]) / 2)


def level(times: np.ndarray) -> np.ndarray:
    """The median of each row of times, which is padded with NaN."""
    return _median_of_rows(times)


def spread(changes: np.ndarray, devices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's standard deviation between runs and its degrees of freedom, from rows of past changes.

    A few runs say little about one point, so it borrows from the typical point on its device.
    """
    count = np.isfinite(changes).sum(axis=1)
    typical = _median_of_rows(np.abs(changes)) / special.ndtri(0.75)
    clipped = np.minimum(np.abs(changes), _CLIP * typical[:, None])
    own = np.nansum(clipped**2, axis=1) / (2 * np.maximum(count, 1))
    pooled, peers = np.zeros(len(own)), np.zeros(len(own))
    for device in np.unique(devices[count > 0]):
        known = (devices == device) & (count > 0)
        median_of_chi2 = (1 - 2 / (9 * count[known])) ** 3
        pooled[devices == device] = np.median(own[known] / median_of_chi2) if known.sum() > 1 else own[known]
        peers[devices == device] = min(known.sum(), _PEER_WEIGHT)
    variance = np.maximum(pooled, (count * own + _PEER_WEIGHT * pooled) / (count + _PEER_WEIGHT))
    return np.sqrt(variance), _PRIOR_FREEDOM + count * peers


def significant_change(
    deviation: np.ndarray, freedom: np.ndarray, averaged: np.ndarray, tests: int
) -> np.ndarray:
    """Student's bound for one new time against a level from `averaged` runs, with Bonferroni's correction."""
    distinct, position = np.unique(freedom, return_inverse=True)
    quantile = -special.stdtrit(distinct, FALSE_ALARM_RATE / max(tests, 1))[position]
    return np.asarray(quantile * deviation * np.sqrt(1 + 1 / np.maximum(averaged, 1)))
