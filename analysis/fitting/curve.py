"""Time over size: the model, and what it predicts."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from analysis.fitting.draws import Draws, unseen_steps
from analysis.fitting.regime import Regime
from orchestrator.errors import ConfigError
from orchestrator.statistics.intervals import Interval

TRUSTED_SIZE_COUNT = 5
POOR_ERROR = 0.15


def positive_numbers(values: ArrayLike, what: str) -> np.ndarray:
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ConfigError(f"{what} must be numbers: {error}") from error
    wrong = numbers[~((numbers > 1e-30) & (numbers < 1e30))]
    if wrong.size:
        raise ConfigError(f"{what} must be positive, from 1e-30 to 1e30; {wrong.flat[0]:g} is not")
    return numbers


@dataclass(frozen=True, eq=False)
class Curve:
    """A fit of time over size. Intervals are at 95%, and NaN when the points are too few."""

    sizes: np.ndarray
    times: np.ndarray
    regimes: tuple[Regime, ...]
    left_out_error: float  # The mean relative error at a point that the others predict.
    outliers: tuple[float, ...] = ()  # Sizes that the fit ignores.
    _draws: tuple[Draws, ...] = field(default=(), repr=False)

    @property
    def formula(self) -> str:
        """Seconds at size `n`, in the last regime."""
        return self.regimes[-1].formula()

    @property
    def exponent(self) -> Interval:
        """The power of the last regime's leading term."""
        return self.regimes[-1].exponent

    @property
    def warnings(self) -> tuple[str, ...]:
        count, last = len(self.sizes), self.regimes[-1]
        found = []
        if count < TRUSTED_SIZE_COUNT:
            found.append(
                f"Too few sizes to trust the formula: {count}. Measure {TRUSTED_SIZE_COUNT} or more."
            )
        elif last.size_count < 3:
            rest = ("one size", "two sizes")[last.size_count - 1]
            found.append(f"The last regime rests on {rest}. Measure larger sizes to confirm it.")
        if self.left_out_error > POOR_ERROR:
            found.append(f"Poor fit: points left out are off by {self.left_out_error:.0%} on average.")
        found += [
            f"The time at {size:.10g} stands out from its neighbours and is ignored."
            for size in self.outliers
        ]
        return tuple(found)

    def predict(self, sizes: ArrayLike) -> np.ndarray:
        """Seconds per call. Beyond the measured sizes the nearest regime holds."""
        wanted = positive_numbers(sizes, "Sizes")
        times = np.empty(wanted.size)
        for index, inside in self._by_regime(wanted.ravel()):
            at = wanted.ravel()[inside]
            regime = self.regimes[index]
            times[inside] = regime.predict(np.maximum(at, regime.first_size) if index else at)
            if index:
                times[inside] = self._bridge(index, at, times[inside])
        return times.reshape(wanted.shape)

    def predict_interval(self, sizes: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The lower and upper bounds of a new measurement at each size."""
        wanted = positive_numbers(sizes, "Sizes")
        times = self.predict(wanted).ravel()
        bounds = np.full((2, wanted.size), math.nan)
        for index, inside in self._by_regime(wanted.ravel()) if self._draws else ():
            bounds[:, inside] = self._bounds(index, wanted.ravel()[inside])
        lo, hi = np.minimum(bounds[0], times), np.maximum(bounds[1], times)
        return lo.reshape(wanted.shape), hi.reshape(wanted.shape)

    def prediction(self, size: float) -> Interval:
        lo, hi = self.predict_interval(size)
        return Interval(float(self.predict(size)), float(lo), float(hi))

    def _by_regime(self, sizes: np.ndarray) -> list[tuple[int, np.ndarray]]:
        """The gap before a regime belongs to it."""
        indices = np.searchsorted([regime.last_size for regime in self.regimes[:-1]], sizes)
        return [(int(index), indices == index) for index in np.unique(indices)]

    def _bridge(self, index: int, sizes: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Where in a gap the regime changes is unknown, so a straight line joins its ends."""
        before, after = self.regimes[index - 1], self.regimes[index]
        left = np.maximum(np.log(after.first_size / sizes) / math.log(after.first_size / before.last_size), 0)
        return np.asarray(times ** (1 - left) * before.predict(np.array(before.last_size)) ** left)

    def _bounds(self, index: int, sizes: np.ndarray) -> np.ndarray:
        first = self.regimes[index].first_size
        measured = self._draws[index].measurements(np.maximum(sizes, first) if index else sizes)
        doublings = np.maximum(np.log2(sizes / self.sizes[-1]), 0)
        measured *= unseen_steps(1 - np.exp(-self._changes_per_doubling * doublings))
        bounds = np.quantile(measured, [0.025, 0.975], axis=1)
        in_gap = sizes < first
        if index and in_gap.any():
            # Either regime may hold here.
            before, after = self.regimes[index - 1], self.regimes[index]
            earlier = np.quantile(self._draws[index - 1].measurements(sizes[in_gap]), [0.025, 0.975], axis=1)
            later = bounds[:, in_gap] * (sizes[in_gap] / first) ** after.exponent.estimate
            earlier[0] = np.maximum(earlier[0], self.predict(before.last_size) * 0.5)
            bounds[:, in_gap] = np.minimum(earlier[0], later[0]), np.maximum(earlier[1], later[1])
        return bounds

    @property
    def _changes_per_doubling(self) -> float:
        """A curve that has changed regime is likely to do so again."""
        return (len(self.regimes) - 0.9) / (math.log2(self.sizes[-1] / self.sizes[0]) + 8)
