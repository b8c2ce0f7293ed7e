import math

import numpy as np
import pytest

import analysis
from analysis.fitting import fit_curve
from orchestrator.errors import ConfigError

SIZES = 2.0 ** np.arange(6, 15)
LAWS = {
    "constant": (lambda n: 1e-3 + 0 * n, 0, 1),
    "overhead": (lambda n: 1e-5 + 1e-9 * n**2, 2, 1),
    "log": (lambda n: 1e-9 * n * np.log2(n), 1, 1),
    "fractional": (lambda n: 1e-4 + 1e-9 * n**2.33, 2.33, 1),
    "falling": (lambda n: 1 / n, -1, 1),
    "surface and volume": (lambda n: 1e-12 * (n**3 + 500 * n**2), 3, 1),
    "cache": (lambda n: 1e-9 * n**2 * np.where(n > 1000, 3, 1), 2, 2),
    "two caches": (lambda n: 1e-9 * n * np.where(n > 300, 2, 1) * np.where(n > 3000, 3, 1), 1, 3),
    "launch": (lambda n: np.maximum(5e-6, 1e-11 * n**2), 2, 2),
}


def noisy(times, noise, seed=0):
    return times * np.exp(np.random.default_rng(seed).normal(0, noise, np.shape(times)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sizes", [SIZES, np.geomspace(64, 16384, 200)], ids=["few", "many"])
@pytest.mark.parametrize("name", LAWS)
def test_exact_times_give_their_law(name, sizes):
    law, exponent, regime_count = LAWS[name]
    curve = fit_curve(sizes, law(sizes))
    wanted = np.array([*sizes, 1e5])
    assert curve.predict(wanted) == pytest.approx(law(wanted), rel=0.005)
    assert curve.exponent.estimate == pytest.approx(exponent, abs=0.002)
    assert len(curve.regimes) == regime_count
    assert curve.warnings == ()


def test_the_formula_is_what_predicts():
    curve = analysis.fit_curve(SIZES, noisy(1e-4 + 1e-9 * SIZES**1.7, 0.01))
    python = curve.formula.replace("·", "*").replace("^", "**")
    assert eval(python, {"n": 1e5, "log2": math.log2}) == pytest.approx(curve.predict(1e5), rel=1e-3)


def test_the_manuals_example_runs(request):
    page = (request.config.rootpath / "docs/fits.md").read_text("utf-8")
    names = {}
    exec(page.partition("```python\n")[2].partition("```")[0], names)
    assert names["lo"][0] < names["times"][0] == pytest.approx(16.8, rel=0.02)


def test_intervals_cover_about_95_percent():
    covered = []
    for seed in range(120):
        sizes = np.append(SIZES[:7], 4 * SIZES[6])
        times = noisy(LAWS["overhead"][0](sizes), 0.05, seed)
        curve = fit_curve(sizes[:-1], times[:-1])
        truths = [(curve.prediction(sizes[-1]), times[-1]), (curve.exponent, 2)]
        covered.append([bounds.lo <= truth <= bounds.hi for bounds, truth in truths])
        covered[-1].append(
            curve.regimes[-1].coefficients[0].lo <= 1e-9 <= curve.regimes[-1].coefficients[0].hi
        )
    assert (np.mean(covered, axis=0) >= [0.9, 0.9, 0.8]).all()
    assert not np.all(covered)


def test_intervals_widen_with_noise_and_distance():
    quiet, loud = (fit_curve(SIZES, noisy(SIZES**2, noise)) for noise in (0.01, 0.1))
    assert (
        quiet.prediction(2e4).half_width < loud.prediction(2e4).half_width < loud.prediction(1e6).half_width
    )
    assert quiet.left_out_error < 0.02 < loud.left_out_error


def test_between_regimes_either_may_hold():
    curve = fit_curve(SIZES, noisy(LAWS["cache"][0](SIZES), 0.01))
    between = curve.prediction(724)
    assert between.lo < 1e-9 * 724**2 < between.estimate < 3e-9 * 724**2 < between.hi


def test_a_spike_is_ignored_and_named():
    curve = fit_curve(SIZES, noisy(SIZES**2, 0.01) * np.where(SIZES == 4096, 3, 1))
    assert len(curve.regimes) == 1
    assert curve.predict(1e5) == pytest.approx(1e10, rel=0.02)
    assert "4096 stands out" in curve.warnings[0]


def test_a_cliff_at_the_largest_size_is_kept_and_doubted():
    curve = fit_curve(SIZES, noisy(SIZES**2, 0.01) * np.where(SIZES[-1] == SIZES, 3, 1))
    assert curve.predict(2 * SIZES[-1]) > 2.9 * (2 * SIZES[-1]) ** 2
    assert "rests on one size" in curve.warnings[0]


def test_a_cost_that_wanders_keeps_its_power_and_predicts_from_its_end():
    costs = np.array([1.0, 1.1, 1.28, 1.3, 1.2, 1.24, 1.45, 1.62, 1.6])
    curve = fit_curve(SIZES, costs * SIZES**2)
    assert curve.exponent.estimate == 2
    assert curve.predict(1e5) == pytest.approx(1.6e10, rel=0.03)
    assert curve.predict(SIZES) == pytest.approx(costs * SIZES**2, rel=0.05)


def test_few_points_and_poor_fits_say_so():
    two = fit_curve([10, 20], [1, 4])
    assert two.predict([40]) == pytest.approx([16])
    assert math.isnan(two.prediction(40).lo) and math.isnan(two.exponent.lo)
    assert "Too few" in two.warnings[0]
    assert "Too few" in fit_curve(SIZES[:4], SIZES[:4]).warnings[0]
    assert any("Poor fit" in warning for warning in fit_curve(SIZES, noisy(SIZES, 0.6)).warnings)


def test_order_repeats_and_failed_points_change_nothing():
    clean = fit_curve([1, 2, 4, 8, 16], [1, 2, 4, 8, 16])
    messy = fit_curve([16, 4, 4, 4, 1, 32, 2, 8], [16, 90, 4, 3, 1, math.nan, 2, 8])
    assert messy.prediction(64) == clean.prediction(64)


@pytest.mark.filterwarnings("error")
def test_any_positive_times_give_ordered_positive_predictions():
    rng = np.random.default_rng(3)
    for _ in range(80):
        sizes = np.cumsum(10 ** rng.uniform(-2, rng.uniform(0, 12), rng.integers(3, 9))) + 10 ** rng.uniform(
            -1, 9
        )
        curve = fit_curve(sizes, noisy(sizes ** rng.uniform(0, 1), rng.choice([0, 0.3, 5]), rng.integers(99)))
        wanted = np.geomspace(sizes[0] / 10, sizes[-1] * 100, 20)
        (lo, hi), times = curve.predict_interval(wanted), curve.predict(wanted)
        is_ordered = (lo > 0) & (lo <= times) & (times <= hi) & np.isfinite(hi)
        is_disowned = np.isnan(lo) & any("no formula holds" in warning for warning in curve.warnings)
        assert (times > 0).all() and (is_ordered | is_disowned).all()


@pytest.mark.parametrize(
    ("sizes", "times", "cause"),
    [
        ([], [], "Too few"),
        ([4, 4], [1, 2], "Too few"),
        ([1, 2, 3], [1, 2], "one time for each size"),
        ([0, 1, 2], [1, 2, 3], "Sizes must be positive"),
        ([1, 2, 3], [1, -2, 3], "Times must be positive"),
        ([1, 2, 3], [1, math.inf, 3], "Times must be positive"),
        ([1, 2], ["fast", "slow"], "Times must be numbers"),
    ],
)
def test_bad_input_names_its_cause(sizes, times, cause):
    with pytest.raises(ConfigError, match=cause):
        fit_curve(sizes, times)
