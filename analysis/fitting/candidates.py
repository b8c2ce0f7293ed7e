"""Every form fitted to every stretch of neighbouring sizes, and cross-validated."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from analysis.fitting.forms import (
    DRIFTS,
    FREE_POWER_STEP,
    HAS_LOWER,
    HAS_LOWER_POWER,
    IS_FREE,
    POWERS,
    term_values,
)

_TYPICAL_NOISE = 0.04


@dataclass(frozen=True)
class Candidates:
    """The fits of every form to every stretch of sizes, as arrays.

    Stretches are sorted by `stops`, then `starts`. Predicting each size from the smaller ones needs no
    refits: the squared relative errors, each over its variance, add up to `misfit`, and the logs of those
    variances to a determinant, in `sharpness`.
    """

    sizes: np.ndarray
    times: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    coefficients: np.ndarray  # Of the leading term, the lower one, and the leading one times log(size).
    covariance: np.ndarray  # Leading, mixed and lower; to be multiplied by the variance of the noise.
    misfit: np.ndarray
    sharpness: np.ndarray
    is_valid: np.ndarray


def drift_covariance(distances: np.ndarray, drift: float) -> np.ndarray:
    """The covariance of noise plus a random walk that starts at the largest size.

    Distances from it are in log size.
    """
    walk = np.minimum(distances[..., :, None], distances[..., None, :])
    return np.asarray(np.eye(distances.shape[-1]) + drift**2 * walk)


def fit_candidates(sizes: np.ndarray, times: np.ndarray) -> Candidates:
    stops, starts = np.tril_indices(len(sizes) + 1, -1)
    points = np.arange(len(sizes))
    member = ((points >= starts[:, None]) & (points < stops[:, None])).astype(float)
    distances = np.log(sizes[stops - 1, None] / sizes) * member
    terms = term_values(sizes, sizes[-1]) / times[:, None]

    fitted = np.empty((8, len(starts), len(POWERS)))
    for drift in np.unique(DRIFTS):
        own = drift == DRIFTS
        fitted[..., own] = _fit_forms(terms[..., own], own, member, drift_covariance(distances, drift))
    coefficients, covariance, misfit, sharpness = fitted[:3], fitted[3:6], fitted[6], fitted[7]

    # After a change of regime the lower term may be negative: the part that still fits in a cache.
    may_subtract = (starts > 0)[:, None] & (POWERS >= 1)
    leading, lower = coefficients[:2] * terms[:2, stops - 1]
    is_valid = (leading > 0) & ((lower >= 0) | may_subtract) & ((stops - starts)[:, None] > HAS_LOWER)
    # A lower power that outweighs the leading one at every size is no sign of the leading one.
    is_valid &= (leading > lower) | ~HAS_LOWER_POWER
    is_valid &= (coefficients[:2] * terms[:2, starts]).sum(axis=0) > 0
    is_valid &= len(sizes) > 1 + HAS_LOWER + IS_FREE
    return Candidates(sizes, times, starts, stops, coefficients, covariance, misfit, sharpness, is_valid)


def _fit_forms(terms: np.ndarray, own: np.ndarray, member: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Generalised least squares on relative error, for forms whose errors have one covariance."""
    is_plain = not DRIFTS[own].any()
    precision = errors if is_plain else np.linalg.inv(errors) * member[:, None]

    def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.asarray(member @ (a * b) if is_plain else (precision @ a * b).sum(axis=1))

    coefficients, covariance, determinant = _least_squares(dot, terms, HAS_LOWER[own], IS_FREE[own])
    residuals = np.log(np.maximum(np.einsum("tsf,tnf->snf", coefficients, terms), 1e-3)) * member[..., None]
    misfit = np.einsum("snf,snf->sf", residuals if is_plain else precision @ residuals, residuals)
    # In the logs of the coefficients. A lower one that is lost in the noise counts as if just visible.
    lower = np.where(HAS_LOWER[own], coefficients[1] ** 2 + covariance[2] * _TYPICAL_NOISE**2, 1)
    volume = np.log(np.maximum(determinant * coefficients[0] ** 2 * lower, 1e-300))
    sharpness = -(np.maximum(volume, -6) + np.linalg.slogdet(errors)[1][:, None]) / 2
    return np.array([*coefficients, *covariance, misfit, sharpness])


def _least_squares(
    dot: Callable[[np.ndarray, np.ndarray], np.ndarray],
    terms: np.ndarray,
    has_lower: np.ndarray,
    is_free: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Coefficients, their covariance and its inverse's determinant. Zeros where two terms look alike."""
    x, z, tilt = terms
    one = np.ones_like(x)
    xx, xz, zz = dot(x, x), dot(x, z), dot(z, z) + ~has_lower
    determinant = xx * zz - xz**2
    covariance = np.array([zz, -xz, xx * has_lower]) / np.where(
        determinant > 1e-10 * xx * zz, determinant, np.inf
    )
    plain = covariance[:2] * dot(x, one) + covariance[1:] * dot(z, one)
    if not is_free.any():
        return np.array([*plain, 0 * xx]), covariance, determinant

    # A tilt moves a free power within its cell of the grid, whose error would else pass for a regime.
    overlap = np.array([dot(x, tilt), dot(z, tilt)])
    absorbed = covariance[:2] * overlap[0] + covariance[1:] * overlap[1]
    unexplained = np.maximum(dot(tilt, tilt) - (absorbed * overlap).sum(axis=0), 1e-100)
    limit = np.abs(plain[0]) * is_free * FREE_POWER_STEP / 2
    amount = np.clip((dot(tilt, one) - (plain * overlap).sum(axis=0)) / unexplained, -limit, limit)
    return np.array([*(plain - amount * absorbed), amount]), covariance, determinant
