"""One formula over one range of sizes."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from analysis.fitting.candidates import drift_covariance
from analysis.fitting.forms import FREE_POWER_STEP, Form, Term
from orchestrator.statistics.intervals import Interval


@dataclass(frozen=True, eq=False)
class Regime:
    """One formula, and the sizes over which it holds.

    `coefficients` go with `terms`, of which the first leads. Intervals are at 95%.
    """

    terms: tuple[Term, ...]
    coefficients: tuple[Interval, ...]
    exponent: Interval
    sizes: np.ndarray = field(repr=False)
    _drift: np.ndarray = field(repr=False)  # The log of time over formula, without the noise, at each size.

    @property
    def first_size(self) -> float:
        return float(self.sizes[0])

    @property
    def last_size(self) -> float:
        return float(self.sizes[-1])

    @property
    def drift(self) -> float:
        """How far the time strays from the formula, as a share. It is on the formula from `last_size` on."""
        return float(np.abs(np.expm1(self._drift)).max())

    def predict(self, sizes: np.ndarray) -> np.ndarray:
        times = sum(c.estimate * term(sizes) for c, term in zip(self.coefficients, self.terms, strict=True))
        return np.asarray(times * np.exp(np.interp(np.log(sizes), np.log(self.sizes), self._drift)))

    def formula(self, name: str = "n") -> str:
        parts = [
            "·".join(filter(None, (f"{c.estimate:.4g}", term.text(name))))
            for c, term in zip(self.coefficients, self.terms, strict=True)
        ]
        return " + ".join(parts).replace("+ -", "- ")

    @property
    def overhead(self) -> float:
        """The fixed seconds per call."""
        return max(self.coefficients[-1].estimate, 0.0) if self.terms[-1] == Term() else 0.0


@dataclass(frozen=True, eq=False)
class Solution:
    """Least squares on relative error. `_whitening` makes the errors of a drifting form independent."""

    form: Form
    sizes: np.ndarray
    times: np.ndarray

    @cached_property
    def _whitening(self) -> np.ndarray:
        covariance = drift_covariance(np.log(self.sizes[-1] / self.sizes), self.form.drift)
        return np.linalg.inv(np.linalg.cholesky(covariance)) if self.form.drift else covariance

    @cached_property
    def _terms(self) -> np.ndarray:
        return np.column_stack([term(self.sizes) / self.times for term in self.form.terms])

    @cached_property
    def _design(self) -> np.ndarray:
        return np.asarray(self._whitening @ self._terms)

    @cached_property
    def _design_with_power(self) -> np.ndarray:
        """The design matrix, with the column that a small change of the power adds."""
        tilt = self.coefficients[0] * self._terms[:, 0] * np.log(self.sizes)
        return np.column_stack([self._design, self._whitening @ tilt])

    @cached_property
    def coefficients(self) -> np.ndarray:
        return np.asarray(_inverse(self._design) @ self._whitening.sum(axis=1))

    @cached_property
    def residuals(self) -> np.ndarray:
        return np.asarray(self._whitening @ (self._terms @ self.coefficients - 1))

    @property
    def spare_points(self) -> int:
        return max(len(self.sizes) - len(self.coefficients) - self.form.is_free, 0)

    @property
    def power_step(self) -> float:
        """How far a free power would move."""
        return -float(_inverse(self._design_with_power)[-1] @ self.residuals)

    def left_out_errors(self) -> np.ndarray:
        """The relative error at each point when the others predict it; none if they are too few."""
        if not self.spare_points:
            return np.empty(0)
        design = self._design_with_power if self.form.is_free else self._design
        unexplained = self._whitening - design @ (_inverse(design) @ self._whitening)
        return np.asarray(self.residuals @ self._whitening / np.maximum((unexplained**2).sum(axis=0), 1e-9))

    def regime(self, reach: float) -> Regime:
        """The solution as a regime.

        `reach` is the relative noise of the whole curve, as the half width of a 95% interval.
        """
        margins = reach * np.linalg.norm(_inverse(self._design), axis=1)
        coefficients = tuple(
            Interval(c, c - margin, c + margin) for c, margin in np.c_[self.coefficients, margins].tolist()
        )
        smoothed, formula = 1 + self.residuals @ self._whitening, self._terms @ self.coefficients
        drift = np.log(np.maximum(smoothed, 1e-3) / np.maximum(formula, 1e-3)) * (self.form.drift > 0)
        return Regime(self.form.terms, coefficients, self._exponent(reach), self.sizes, drift)

    def _exponent(self, reach: float) -> Interval:
        """The leading power.

        Its bounds are those of a free power, so that a round one is never taken on trust.
        """
        power = self.form.leading.power
        if len(self.sizes) <= len(self.coefficients) or math.isnan(reach):
            return Interval(power)
        free = power + self.power_step
        margin = reach * float(np.linalg.norm(_inverse(self._design_with_power)[-1]))
        return Interval(power, min(free - margin, power), max(free + margin, power))


def _inverse(design: np.ndarray) -> np.ndarray:
    scales = np.maximum(np.linalg.norm(design, axis=0), 1e-300)
    return np.asarray(np.linalg.pinv(design / scales) / scales[:, None])


def solve(form: Form, sizes: np.ndarray, times: np.ndarray) -> Solution:
    """Fits one form to a regime's points.

    A free power is moved off its grid, and rounded as the formula prints it.
    """
    solution = Solution(form, sizes, times)
    if not form.is_free:
        return solution
    step = solution.power_step if len(sizes) > len(form.terms) else 0
    power = round(form.leading.power + min(max(step, -2 * FREE_POWER_STEP), 2 * FREE_POWER_STEP), 3)
    return Solution(replace(form, leading=Term(power)), sizes, times)
