"""Weighs all ways to split a curve into regimes by how well they predict points left out."""

from dataclasses import dataclass

import numpy as np

from analysis.fitting import forms
from analysis.fitting.candidates import Candidates
from analysis.fitting.changes import change_weights

NOISE_LEVELS = np.geomspace(0.003, 0.8, 14)
_NOISE_PRIOR = np.exp(-0.5 * (np.log(NOISE_LEVELS / 0.04)) ** 2)
_NORMAL_DENSITY = np.array(
    [np.ones_like(NOISE_LEVELS), -np.log(NOISE_LEVELS * np.sqrt(2 * np.pi)), -0.5 / NOISE_LEVELS**2],
    np.float32,
)
_LONE_POINT_WEIGHT = 0.1
_SHAPE_DENSITY = 0.5


@dataclass(frozen=True)
class Choice:
    """One regime: the points `start:stop`, its form, and the rivals of that form."""

    start: int
    stop: int
    form: forms.Form
    stretches: np.ndarray
    weights: np.ndarray  # By `stretches`, form and noise level; they sum to 1.


@dataclass(frozen=True)
class Selection:
    choices: tuple[Choice, ...]
    score: float  # The log of how well the curve as a whole is predicted.


def _log_scores(candidates: Candidates) -> np.ndarray:
    """By stretch, form and noise level."""
    count = (candidates.stops - candidates.starts)[:, None]
    fitted = 1 + forms.HAS_LOWER
    # Each point is predicted from the others, so the errors overlap: count only the independent ones.
    share = np.maximum(count - fitted, 0) / count
    prior = np.log(forms.FORM_PRIOR * _SHAPE_DENSITY**forms.HAS_LOWER)
    prior = prior + np.log(_LONE_POINT_WEIGHT) * (count == fitted)
    base = np.where(candidates.is_valid, prior + share * candidates.sharpness, -1e30)
    factors = np.stack([base, share * count, share * candidates.misfit], axis=-1)
    return np.asarray(factors.astype(np.float32) @ _NORMAL_DENSITY)


def select(candidates: Candidates) -> Selection:
    """Dynamic programming over where the last regime starts. All regimes share one noise level."""
    count = len(candidates.sizes)
    scores = _log_scores(candidates)
    changes = [change_weights(candidates.sizes, candidates.times, start) for start in range(1, count)]
    entries = np.empty((count, len(forms.GROWTH_PRIOR), len(NOISE_LEVELS)), np.float32)
    entries[0] = np.log(forms.GROWTH_PRIOR[:, None] * _NOISE_PRIOR / _NOISE_PRIOR.sum())
    weights = {}
    for stop in range(1, count + 1):
        joint = scores[candidates.stops == stop] + entries[:stop].take(forms.GROWTH_OF_FORM, axis=1)
        peak = joint.max()
        weights[stop] = np.exp(np.maximum(joint - peak, -60))
        growth = np.add.reduceat(weights[stop].sum(axis=0), forms.FIRST_FORM_OF_GROWTH)
        if stop < count:
            entries[stop] = peak + np.log(changes[stop - 1] @ growth)
    return Selection(_trace_back(candidates, weights, changes), float(peak + np.log(growth.sum())))


def _trace_back(
    candidates: Candidates, weights: dict[int, np.ndarray], changes: list[np.ndarray]
) -> tuple[Choice, ...]:
    choices: list[Choice] = []
    stop, later = len(weights), np.ones((len(forms.FORMS), 1))
    while stop:
        rivals = weights[stop] * later
        rivals /= rivals.sum()
        start, form = _best(rivals.sum(axis=2))
        stretches = np.flatnonzero(candidates.stops == stop)
        choices.insert(0, Choice(start, stop, forms.FORMS[form], stretches, rivals))
        kinship = changes[start - 1][forms.GROWTH_OF_FORM[form], forms.GROWTH_OF_FORM]
        noise = rivals[start, form] / rivals[start, form].max()
        stop, later = start, kinship[:, None] * (noise > 0.01)
    return tuple(choices)


def _best(weights: np.ndarray) -> tuple[int, int]:
    """The start and form. The leading term comes first, and free powers compete as one."""
    by_growth = np.add.reduceat(weights.sum(axis=0), forms.FIRST_FORM_OF_GROWTH)
    usual = np.where(forms.IS_FREE[forms.FIRST_FORM_OF_GROWTH], 0, by_growth)
    is_free = weights[:, forms.IS_FREE].sum() > usual.max()
    weights = weights * (forms.IS_FREE if is_free else usual.argmax() == forms.GROWTH_OF_FORM)
    start = int(weights.sum(axis=1).argmax())
    has_lower = weights[start, forms.HAS_LOWER].sum() > weights[start, ~forms.HAS_LOWER].sum()
    return start, int((weights[start] * (has_lower == forms.HAS_LOWER)).argmax())
