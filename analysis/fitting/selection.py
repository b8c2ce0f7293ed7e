"""Weighs all ways to split a curve into regimes by how well they predict each size from the smaller ones."""

from dataclasses import dataclass

import numpy as np

from analysis.fitting import forms
from analysis.fitting.candidates import Candidates
from analysis.fitting.changes import change_weights

NOISE_LEVELS = np.geomspace(0.003, 0.8, 14)
_NOISE_PRIOR = np.exp(-0.5 * np.log(NOISE_LEVELS / 0.03) ** 2)
_NORMAL_DENSITY = np.array(
    [np.ones_like(NOISE_LEVELS), -np.log(NOISE_LEVELS * np.sqrt(2 * np.pi)), -0.5 / NOISE_LEVELS**2],
    np.float32,
)
_UNTESTED_WEIGHT = 0.2  # For a regime with no more points than coefficients.
_LOWER_TERM_DENSITY = 0.2  # Of the log of its coefficient.
_STEEPER_THAN_WORK_WEIGHT = 0.002


@dataclass(frozen=True)
class Choice:
    """One regime: the points `start:stop`, and its form."""

    start: int
    stop: int
    form: forms.Form


@dataclass(frozen=True)
class Selection:
    choices: tuple[Choice, ...]
    score: float  # The log of how well the curve as a whole is predicted.
    rivals: np.ndarray  # Weights for the last regime, by start, form and noise level; they sum to 1.


def _log_scores(candidates: Candidates, work_power: float) -> np.ndarray:
    """The log of each candidate's score, by stretch, form and noise level."""
    tested = np.maximum((candidates.stops - candidates.starts)[:, None] - 1 - forms.HAS_LOWER, 0)
    is_steeper = work_power + 0.02 < forms.POWERS + 0.04 * forms.LOGS
    prior = forms.FORM_PRIOR * _LOWER_TERM_DENSITY**forms.HAS_LOWER * _STEEPER_THAN_WORK_WEIGHT**is_steeper
    base = np.log(prior) + np.log(_UNTESTED_WEIGHT) * (tested == 0) + candidates.sharpness
    factors = np.stack([np.where(candidates.is_valid, base, -1e30), tested, candidates.misfit], axis=-1)
    return np.asarray(factors.astype(np.float32) @ _NORMAL_DENSITY)


def select(candidates: Candidates, work_power: float) -> Selection:
    """Chooses the regimes and their forms.

    Dynamic programming over where the last regime starts. All regimes share one noise level.
    """
    count = len(candidates.sizes)
    scores = _log_scores(candidates, work_power)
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
    total = growth.sum(dtype=float)
    return Selection(_trace_back(weights, changes), float(peak + np.log(total)), weights[count] / total)


def _trace_back(weights: dict[int, np.ndarray], changes: list[np.ndarray]) -> tuple[Choice, ...]:
    choices: list[Choice] = []
    stop, later = len(weights), np.ones((len(forms.FORMS), 1))
    while stop:
        rivals = weights[stop] * later
        start, form = _best(rivals.sum(axis=2))
        choices.insert(0, Choice(start, stop, forms.FORMS[form]))
        kinship = changes[start - 1][forms.GROWTH_OF_FORM[form], forms.GROWTH_OF_FORM]
        noise = rivals[start, form] / rivals[start, form].max()
        stop, later = start, kinship[:, None] * (noise > 0.01)
    return tuple(choices)


def _best(weights: np.ndarray) -> tuple[int, int]:
    """The start and form: one question at a time, so that near-equal answers do not split their vote."""
    by_growth = np.add.reduceat(weights.sum(axis=0), forms.FIRST_FORM_OF_GROWTH)
    usual = np.where(forms.IS_FREE[forms.FIRST_FORM_OF_GROWTH], 0, by_growth)
    is_free = weights[:, forms.IS_FREE].sum() > usual.max()
    weights = weights * (forms.IS_FREE if is_free else usual.argmax() == forms.GROWTH_OF_FORM)
    start = int(weights.sum(axis=1).argmax())
    remaining = weights[start]
    for trait in (forms.DRIFTS > 0, forms.HAS_LOWER):
        remaining = remaining * (trait == (remaining[trait].sum() > remaining[~trait].sum()))
    return start, int(remaining.argmax())
