"""One formula over one range of sizes."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from analysis.fitting.forms import FREE_POWER_STEP, Form, Term
from orchestrator.statistics.intervals import Interval


@dataclass(frozen=True)
class Regime:
    """`coefficients` go with `terms`, of which the first leads. Intervals are at 95%."""

    first_size: float
    last_size: float
    size_count: int
    terms: tuple[Term, ...]
    coefficients: tuple[Interval, ...]
    exponent: Interval

    def predict(self, sizes: np.ndarray) -> np.ndarray:
        return np.asarray(
            sum(c.estimate * term(sizes) for c, term in zip(self.coefficients, self.terms, strict=True))
        )

    def formula(self, name: str = "n") -> str:
        parts = [
            "·".join(filter(None, (f"{c.estimate:.4g}", term.text(name))))
            for c, term in zip(self.coefficients, self.terms, strict=True)
        ]
        return " + ".join(parts).replace("+ -", "- ")

    @property
    def overhead(self) -> float:
        """The fixed seconds per call."""
        constants = (
            c.estimate for c, term in zip(self.coefficients, self.terms, strict=True) if term == Term()
        )
        return max(next(constants, 0.0), 0.0)


@dataclass(frozen=True)
class Solution:
    """Least squares on relative error."""

    form: Form
    sizes: np.ndarray
    design: np.ndarray
    coefficients: np.ndarray

    @property
    def residuals(self) -> np.ndarray:
        return np.asarray(self.design @ self.coefficients - 1)

    @property
    def squared_error(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def spare_points(self) -> int:
        return max(len(self.sizes) - len(self.coefficients) - self.form.is_free, 0)

    @property
    def _design_with_power(self) -> np.ndarray:
        """With the column that a small change of the power adds."""
        slope = self.coefficients[0] * self.design[:, 0] * np.log(self.sizes)
        return np.column_stack([self.design, slope])

    @property
    def _fitted_design(self) -> np.ndarray:
        return self._design_with_power if self.form.is_free and self.spare_points else self.design

    def left_out_errors(self) -> np.ndarray:
        """The relative error at each point when the others predict it; none if they are too few."""
        design = self._fitted_design
        if len(self.sizes) <= design.shape[1]:
            return np.empty(0)
        leverage = np.einsum("ij,ji->i", design, _inverse(design))
        return np.asarray(self.residuals / np.maximum(1 - leverage, 1e-9))

    def regime(self, noise: float, spare_points: int) -> Regime:
        """`noise` is the relative scatter of the whole curve, known from `spare_points` points."""
        reach = noise * float(stdtrit(spare_points, 0.975)) if spare_points else math.nan
        margins = reach * np.linalg.norm(_inverse(self.design), axis=1)
        coefficients = tuple(
            Interval(float(c), float(c - margin), float(c + margin))
            for c, margin in zip(self.coefficients, margins, strict=True)
        )
        first, last = float(self.sizes[0]), float(self.sizes[-1])
        return Regime(first, last, len(self.sizes), self.form.terms, coefficients, self._exponent(reach))

    def _exponent(self, reach: float) -> Interval:
        """The bounds are those of a free power, so that a round one is never taken on trust."""
        power = self.form.leading.power
        if len(self.sizes) <= len(self.coefficients) or math.isnan(reach):
            return Interval(power)
        weights = _inverse(self._design_with_power)[-1]
        free, margin = power - float(weights @ self.residuals), reach * float(np.linalg.norm(weights))
        return Interval(power, min(free - margin, power), max(free + margin, power))


def _inverse(design: np.ndarray) -> np.ndarray:
    scales = np.maximum(np.linalg.norm(design, axis=0), 1e-300)
    return np.asarray(np.linalg.pinv(design / scales) / scales[:, None])


def _solve_linear(form: Form, sizes: np.ndarray, times: np.ndarray) -> Solution:
    design = np.column_stack([term(sizes) / times for term in form.terms])
    return Solution(form, sizes, design, _inverse(design).sum(axis=1))


def solve(form: Form, sizes: np.ndarray, times: np.ndarray) -> Solution:
    """A free power is moved off its grid, and rounded as the formula prints it."""
    solution = _solve_linear(form, sizes, times)
    if not form.is_free or len(sizes) <= len(form.terms):
        return solution
    step = -float(_inverse(solution._design_with_power)[-1] @ solution.residuals)
    power = round(form.leading.power + min(max(step, -2 * FREE_POWER_STEP), 2 * FREE_POWER_STEP), 3)
    return _solve_linear(replace(form, leading=Term(power)), sizes, times)
