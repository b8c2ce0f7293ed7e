"""Every form fitted to every stretch of neighbouring sizes, and scored on the points left out."""

from dataclasses import dataclass

import numpy as np

from analysis.fitting.forms import FREE_POWER_STEP, HAS_LOWER, IS_FREE, POWERS, term_values


@dataclass(frozen=True)
class Candidates:
    """Arrays by stretch and form. Stretches are sorted by `stops`, then `starts`."""

    sizes: np.ndarray
    times: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    coefficients: np.ndarray  # Of the leading term, the lower one, and the leading one times log(size).
    covariance: np.ndarray  # Leading, mixed and lower; to be multiplied by the variance of the noise.
    misfit: np.ndarray  # Squared errors of left-out points, each over its variance.
    sharpness: np.ndarray  # The log of how narrow the predictions of left-out points are.
    is_valid: np.ndarray


def fit_candidates(sizes: np.ndarray, times: np.ndarray) -> Candidates:
    """Least squares on relative error, where leaving a point out needs no refit."""
    stops, starts = np.tril_indices(len(sizes) + 1, -1)
    points = np.arange(len(sizes))
    member = (points >= starts[:, None]) & (points < stops[:, None])
    terms = term_values(sizes, sizes[-1]) / times[:, None]
    coefficients, covariance = _least_squares(member.astype(float), terms)

    misfit, sharpness = np.zeros((2, *covariance.shape[1:]))
    for inside, (x, z, tilt) in zip(member.T, terms.swapaxes(0, 1), strict=True):
        c, v = coefficients[:, inside], covariance[:, inside]
        slack = np.maximum(1 - v[0] * (x * x) - v[1] * (2 * x * z) - v[2] * (z * z), 1e-6)
        misfit[inside] += np.log(np.maximum(c[0] * x + c[1] * z + c[2] * tilt, 1e-3)) ** 2 / slack
        sharpness[inside] += np.log(slack) / 2

    # After a change of regime the lower term may be negative: the part that still fits in a cache.
    may_subtract = (starts > 0)[:, None] & (POWERS >= 1)
    is_valid = (coefficients[0] > 0) & ((coefficients[1] >= 0) | may_subtract)
    is_valid &= (stops - starts)[:, None] > HAS_LOWER
    return Candidates(sizes, times, starts, stops, coefficients, covariance, misfit, sharpness, is_valid)


def _least_squares(member: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Zeros where the two terms cannot be told apart."""
    x, z, tilt = terms
    xx, xz, zz = member @ (x * x), member @ (x * z), member @ (z * z) + ~HAS_LOWER
    determinant = xx * zz - xz**2
    covariance = np.array([zz, -xz, xx * HAS_LOWER]) / np.where(
        determinant > 1e-10 * xx * zz, determinant, np.inf
    )
    plain = covariance[:2] * (member @ x) + covariance[1:] * (member @ z)

    # A tilt moves a free power within its cell of the grid, whose error would else pass for a regime.
    overlap = np.array([member @ (x * tilt), member @ (z * tilt)])
    absorbed = covariance[:2] * overlap[0] + covariance[1:] * overlap[1]
    unexplained = np.maximum(member @ (tilt * tilt) - (absorbed * overlap).sum(axis=0), 1e-100)
    limit = np.abs(plain[0]) * IS_FREE * FREE_POWER_STEP / 2
    amount = np.clip((member @ tilt - (plain * overlap).sum(axis=0)) / unexplained, -limit, limit)
    return np.array([*(plain - amount * absorbed), amount]), covariance
