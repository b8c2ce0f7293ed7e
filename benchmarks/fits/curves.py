"""The curves on which fits are judged: seeded families, and recorded sweeps."""

import csv
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

CURVES_PER_FAMILY = 100
DEVELOPMENT_SEED = 1
REPORTED_SEED = 3
REACH = 4  # Predictions are judged at this multiple of the largest size.

Law = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Case:
    family: str
    sizes: list[float]
    times: list[float]
    target_size: float
    true_time: float  # What a prediction is compared with.
    measured_time: float  # What a prediction interval should hold.


def _with_overhead(growth: Law, sizes: np.ndarray, rng: np.random.Generator) -> Law:
    """The overhead is from a hundredth to ten times the work at the smallest size."""
    overhead = growth(sizes[0]) * 10 ** rng.uniform(-2, 1)
    return lambda n: overhead + growth(n)


def _knee(sizes: np.ndarray, rng: np.random.Generator) -> float:
    """Somewhere that leaves at least two sizes on each side."""
    return float(np.exp(rng.uniform(np.log(sizes[1]), np.log(sizes[-2]))))


def linear(sizes, rng):
    return _with_overhead(lambda n: n, sizes, rng)


def polynomial(sizes, rng):
    power = rng.choice([2, 3])
    return _with_overhead(lambda n: n**power, sizes, rng)


def with_log(sizes, rng):
    power = rng.choice([1, 2])
    return _with_overhead(lambda n: n**power * np.log2(n), sizes, rng)


def fractional(sizes, rng):
    power = rng.uniform(0.5, 3)
    return _with_overhead(lambda n: n**power, sizes, rng)


def two_terms(sizes, rng):
    power, knee = rng.choice([2, 3]), _knee(sizes, rng) / 2
    return lambda n: n**power + knee * n ** (power - 1)


def cache_step(sizes, rng):
    power, knee, penalty = rng.choice([1, 2, 3]), _knee(sizes, rng), rng.uniform(1.5, 4)
    return _with_overhead(lambda n: n**power * np.where(n > knee, penalty, 1), sizes, rng)


def cache_ramp(sizes, rng):
    """The share of hits falls gradually, as in a cache with random replacement."""
    power, knee, penalty = rng.choice([1, 2, 3]), _knee(sizes, rng), rng.uniform(1.5, 4)
    return _with_overhead(
        lambda n: n**power + (penalty - 1) * np.maximum(n**power - knee**power, 0), sizes, rng
    )


def launch_bound(sizes, rng):
    power, knee = rng.choice([1, 2, 3]), _knee(sizes, rng)
    return lambda n: np.maximum(n, knee) ** power


def steeper(sizes, rng):
    power, knee, extra = rng.choice([1, 2]), _knee(sizes, rng), rng.uniform(0.3, 1)
    return lambda n: n**power * np.maximum(n / knee, 1) ** extra


ONE_REGIME = (linear, polynomial, with_log, fractional, two_terms)
TWO_REGIMES = (cache_step, cache_ramp, launch_bound, steeper)


def _sizes(rng: np.random.Generator) -> np.ndarray:
    steps = np.arange(rng.integers(5, 13))
    multiples = (2.0**steps, 2.0**steps, 2 ** (steps / 2), 1.0 + steps)[rng.integers(4)]
    return np.round(2 ** rng.integers(4, 11) * multiples)


def _seeded_case(family, rng: np.random.Generator) -> Case:
    sizes = _sizes(rng)
    law = family(sizes, rng)
    everywhere = np.append(sizes, REACH * sizes[-1])
    truth = law(everywhere) / law(sizes[0]) * 10 ** rng.uniform(-6, -3)
    noisy = truth * np.exp(rng.normal(0, rng.uniform(0.01, 0.10), len(truth)))
    return Case(family.__name__, sizes.tolist(), noisy[:-1].tolist(), everywhere[-1], truth[-1], noisy[-1])


def seeded_cases(seed: int) -> list[Case]:
    return [
        _seeded_case(family, np.random.default_rng([seed, number, index]))
        for number, family in enumerate(ONE_REGIME + TWO_REGIMES)
        for index in range(CURVES_PER_FAMILY)
    ]


def recorded_cases(path: Path) -> list[Case]:
    """Each recorded curve without its largest size, which is the one to predict."""
    curves = defaultdict(list)
    with path.open() as file:
        for row in csv.DictReader(line for line in file if not line.startswith("#")):
            curves[row["kernel"], row["variant"], row["flags"]].append(
                (float(row["size"]), float(row["time"]))
            )
    cases = []
    for points in curves.values():
        sizes, times = map(list, zip(*sorted(points), strict=True))
        cases.append(Case("real_sweeps", sizes[:-1], times[:-1], sizes[-1], times[-1], times[-1]))
    return cases
