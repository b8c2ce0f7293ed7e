"""How far a point's time may move between runs before that means something. Times are logarithms."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import special

# The chance that noise alone raises an alarm in a run, shared among its points.
_FALSE_ALARM_RATE = 0.005

# Between two runs, with no history, only a change beyond these ratios counts. A change in the code is a
# reason to expect one in the time; the same code is a reason to blame the machine.
_GROSS = {"changed": 1.25, "unknown": 1.5, "same": 2.0}
_GROSS_POWER_WITHOUT_INTERVAL = 1.5
_SWING_MARGIN = 2

_PEER_WEIGHT = 4  # The other points together weigh as much as this many runs of the point itself.
_PRIOR_FREEDOM = 8  # `_GROSS`, not a wide t quantile, guards a short history, so that gross changes show.
_CLIP = 3.0


def limits(frame: pd.DataFrame, history: Mapping[str, np.ndarray], level: np.ndarray) -> np.ndarray:
    """For each row, the largest change from the median of its `level` that noise explains."""
    setups = frame["setup"].to_numpy()
    deviation, freedom = _spread(history["changes"], setups)
    # The run's own interval spans about four standard errors. It stands in for a history.
    within_run = np.log(frame["time_hi"] / frame["time_lo"]).to_numpy() / 4
    deviation = np.where(
        np.isfinite(history["changes"]).any(axis=1), deviation, np.fmax(deviation, within_run)
    )
    averaged = np.isfinite(level).sum(axis=1)
    significant = _student_bound(freedom, tests=int((averaged > 0).sum())) * deviation
    significant *= np.sqrt(1 + 1 / np.maximum(averaged, 1))

    gross = np.log(frame["code_change"].map(_GROSS).to_numpy(dtype=float)) / np.maximum(history["count"], 1)
    gross[(history["count"] == 1) & np.isnan(within_run)] *= _GROSS_POWER_WITHOUT_INTERVAL

    # Bursts on a shared machine are far outside any bell curve, and strike any point.
    burst = np.where(frame["code_change"] == "same", _SWING_MARGIN * worst_swing(frame, history), 0)
    return np.where(averaged > 0, np.maximum.reduce([significant, gross, burst]), np.nan)


def worst_swing(frame: pd.DataFrame, history: Mapping[str, np.ndarray]) -> np.ndarray:
    """For each row, the largest past swing of any point on its device."""
    own = pd.Series(np.fmax.reduce(history["swings"], axis=1))
    return own.groupby(frame["setup"].to_numpy()).transform("max").fillna(0).to_numpy()


def row_medians(values: np.ndarray) -> np.ndarray:
    """The medians of rows padded with NaN. An empty row gives NaN, without NumPy's warning."""
    ordered = np.sort(values, axis=1)
    count = np.isfinite(values).sum(axis=1)
    rows = np.arange(len(values))
    return np.asarray((ordered[rows, np.maximum(count - 1, 0) // 2] + ordered[rows, count // 2]) / 2)


def _spread(changes: np.ndarray, setups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's standard deviation between runs and its degrees of freedom, from rows of past changes.

    A few runs say little about one point, so it borrows from the typical point on its device.
    """
    count = np.isfinite(changes).sum(axis=1)
    typical = row_medians(np.abs(changes)) / special.ndtri(0.75)
    clipped = np.minimum(np.abs(changes), _CLIP * typical[:, None])
    own = np.nansum(clipped**2, axis=1) / (2 * np.maximum(count, 1))
    pooled, peers = np.zeros(len(own)), np.zeros(len(own))
    for setup in np.unique(setups[count > 0]):
        known = (setups == setup) & (count > 0)
        # Across many points, the median of variances from few runs falls short by that of chi-squared.
        median_of_chi2 = (1 - 2 / (9 * count[known])) ** 3 if known.sum() > _PEER_WEIGHT else 1
        pooled[setups == setup] = np.median(own[known] / median_of_chi2)
        peers[setups == setup] = min(known.sum(), _PEER_WEIGHT)
    variance = np.maximum(pooled, (count * own + _PEER_WEIGHT * pooled) / (count + _PEER_WEIGHT))
    return np.sqrt(variance), _PRIOR_FREEDOM + count * peers


def _student_bound(freedom: np.ndarray, tests: int) -> np.ndarray:
    """The bound of a significant change in standard deviations, with Bonferroni's correction."""
    distinct, position = np.unique(freedom, return_inverse=True)
    return np.asarray(-special.stdtrit(distinct, _FALSE_ALARM_RATE / max(tests, 1))[position])
