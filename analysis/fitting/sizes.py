"""From times at several sizes to a curve."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from analysis.fitting.candidates import Candidates, fit_candidates
from analysis.fitting.curve import Curve, positive_numbers
from analysis.fitting.draws import draw
from analysis.fitting.forms import Form, Term
from analysis.fitting.regime import Solution, solve
from analysis.fitting.selection import Selection, select
from orchestrator.errors import ConfigError

_SEARCHED_SIZES = 24  # The search is cubic in their number.
_FITTED_SIZES = 500
_SPIKE = math.log(1.25)
_OUTLIER_SCORE = math.log(0.01)
_DRIFT_LIKE_A_STEP = 0.25
_LEAST_NOISE = 1e-3


def spread(count: int, most: int) -> np.ndarray:
    """At most this many evenly spaced indices, the first and last among them."""
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int))


def fit_curve(sizes: ArrayLike, times: ArrayLike, *, work_power: float = math.inf) -> Curve:
    """Fits seconds over size. NaN times (failed points) are skipped; repeats count by their median.

    If the work is known to grow as size to the `work_power`, a steeper formula needs strong evidence.
    """
    sizes, times = distinct_points(sizes, times)
    if len(sizes) < 2:
        raise ConfigError(f"Too few points: a fit needs times at 2 sizes or more, and has {len(sizes)}")
    if len(sizes) == 2:
        power = round(math.log(times[1] / times[0]) / math.log(sizes[1] / sizes[0]), 3)
        line = solve(Form(Term(min(max(power, -5), 5))), sizes, times)
        return Curve(sizes, times, (line.regime(math.nan),), math.nan)

    searched = spread(len(sizes), _SEARCHED_SIZES)
    kept, candidates, selection = _search(sizes, times, searched, work_power)
    ignored = np.setdiff1d(searched, kept)
    used = np.setdiff1d(np.union1d(spread(len(sizes), _FITTED_SIZES), kept), ignored)
    solutions = _solve_regimes(sizes[used], times[used], candidates, selection)

    spare = sum(solution.spare_points for solution in solutions)
    residuals = np.concatenate([solution.residuals for solution in solutions])
    errors = np.concatenate([solution.left_out_errors() for solution in solutions])
    regimes = tuple(solution.regime(_reach(residuals, spare)) for solution in solutions)
    changes = len(regimes) - 1 + min(regimes[-1].drift / _DRIFT_LIKE_A_STEP, 1) ** 2
    draws = draw(candidates, selection, changes)
    lo, hi = draws.bounds(sizes[-1:])[:, 0]
    typical = math.sqrt(np.mean(np.log1p(np.abs(errors)) ** 2)) if spare else math.nan
    margin = float(np.maximum(1.96 * typical, (math.log(hi) - math.log(lo)) / 2))
    left_out = float(np.abs(errors).mean()) if spare else math.nan
    return Curve(sizes, times, regimes, left_out, tuple(sizes[ignored].tolist()), margin, draws)


def _reach(residuals: np.ndarray, spare_points: int) -> float:
    """The relative noise, as the half width of a 95% interval."""
    if not spare_points:
        return math.nan
    noise = max(math.sqrt(residuals @ residuals / spare_points), _LEAST_NOISE)
    return noise * float(stdtrit(spare_points, 0.975))


def distinct_points(sizes: ArrayLike, times: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The points sorted by size, with one time each."""
    sizes = positive_numbers(sizes, "Sizes")
    try:
        times = np.asarray(times, dtype=float)
    except (TypeError, ValueError) as error:
        raise ConfigError(f"Times must be numbers: {error}") from error
    if sizes.ndim != 1 or sizes.shape != times.shape:
        raise ConfigError(f"A fit needs one time for each size, not shapes {sizes.shape} and {times.shape}")
    sizes, times = sizes[~np.isnan(times)], positive_numbers(times[~np.isnan(times)], "Times")
    order = np.lexsort((times, sizes))
    distinct, first, count = np.unique(sizes[order], return_index=True, return_counts=True)
    return distinct, (times[order][first + (count - 1) // 2] + times[order][first + count // 2]) / 2


def _search(
    sizes: np.ndarray, times: np.ndarray, kept: np.ndarray, work_power: float
) -> tuple[np.ndarray, Candidates, Selection]:
    """Searches for the regimes.

    Drops a spike, such as a size that conflicts in the cache, if the rest then fit far better.
    """
    candidates = fit_candidates(sizes[kept], times[kept])
    selection = select(candidates, work_power)
    x, y = np.log(sizes[kept]), np.log(times[kept])
    spikes = y[1:-1] - (y[:-2] + (y[2:] - y[:-2]) * (x[1:-1] - x[:-2]) / (x[2:] - x[:-2]))
    if len(kept) > 5 and spikes.max() > _SPIKE:
        fewer = np.delete(kept, spikes.argmax() + 1)
        rivals = fit_candidates(sizes[fewer], times[fewer])
        rival = select(rivals, work_power)
        if rival.score + _OUTLIER_SCORE > selection.score:
            return fewer, rivals, rival
    return kept, candidates, selection


def _solve_regimes(
    sizes: np.ndarray, times: np.ndarray, searched: Candidates, selection: Selection
) -> list[Solution]:
    solutions = [
        solve(c.form, searched.sizes[c.start : c.stop], searched.times[c.start : c.stop])
        for c in selection.choices
    ]
    if len(sizes) == len(searched.sizes):
        return solutions
    splits = [0, *(_split(before, after, sizes, times) for before, after in pairwise(solutions)), len(sizes)]
    return [
        solve(solution.form, sizes[start:stop], times[start:stop])
        for solution, (start, stop) in zip(solutions, pairwise(splits), strict=True)
    ]


def _split(before: Solution, after: Solution, sizes: np.ndarray, times: np.ndarray) -> int:
    """Where the second regime starts, among the sizes between the two that were not searched."""
    gap = slice(np.searchsorted(sizes, before.sizes[-1]) + 1, np.searchsorted(sizes, after.sizes[0]))
    early, late = (np.abs(s.regime(0).predict(sizes[gap]) / times[gap] - 1) for s in (before, after))
    return int(gap.start + np.argmin(np.concatenate([[0], np.cumsum(early - late)])))
