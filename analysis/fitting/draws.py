"""Curves that the data cannot tell from the chosen one. Their spread gives the intervals."""

from dataclasses import dataclass

import numpy as np

from analysis.fitting.candidates import Candidates
from analysis.fitting.forms import term_values
from analysis.fitting.selection import NOISE_LEVELS, Choice

DRAW_COUNT = 2000
# Fixed, so that a fit gives the same intervals every time.
_NORMAL = np.random.default_rng(0).standard_normal((4, DRAW_COUNT))
_UNIFORM = np.random.default_rng(1).random(DRAW_COUNT)

_UNSEEN_STEP = 0.6  # The spread of the log of a step beyond the measured sizes.


@dataclass(frozen=True)
class Draws:
    unit: float
    forms: np.ndarray
    coefficients: np.ndarray
    noise: np.ndarray

    def measurements(self, sizes: np.ndarray) -> np.ndarray:
        """What a new measurement might read, by size and draw."""
        times = np.einsum("tsd,td->sd", term_values(sizes, self.unit)[..., self.forms], self.coefficients)
        return np.asarray(np.maximum(times, 1e-300) * np.exp(self.noise * _NORMAL[2]))


def draw(candidates: Candidates, choice: Choice) -> Draws:
    picked = np.searchsorted(
        np.cumsum(choice.weights, dtype=float), (np.arange(DRAW_COUNT) + 0.5) / DRAW_COUNT
    )
    start, form, level = np.unravel_index(picked, choice.weights.shape)
    stretch, noise = choice.stretches[start], NOISE_LEVELS[level]
    variance, mixed, lower_variance = candidates.covariance[:, stretch, form] * noise**2
    shared = mixed / np.sqrt(variance)
    own = np.sqrt(np.maximum(lower_variance - shared**2, 0))
    coefficients = candidates.coefficients[:, stretch, form]
    coefficients[:2] += np.sqrt(variance) * _NORMAL[0], shared * _NORMAL[0] + own * _NORMAL[1]
    return Draws(candidates.sizes[-1], form, coefficients, noise)


def unseen_steps(chances: np.ndarray) -> np.ndarray:
    """Factors, by size and draw, for a change of regime that lies beyond the measured sizes."""
    return np.asarray(np.exp(_UNSEEN_STEP * np.abs(_NORMAL[3]) * (chances[:, None] > _UNIFORM)))
