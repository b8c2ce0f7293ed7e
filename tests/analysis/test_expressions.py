import numpy as np
import pytest

import analysis
from analysis.expressions import evaluate, matching
from orchestrator.errors import ConfigError


@pytest.fixture
def dataset(store, write_run):
    write_run(
        [
            {"size": 256, "time": 1.0, "param_BLOCK": 16, "throttled": 1},
            {"size": 512, "time": 2.0, "flags": "-O3 -g", "param_BLOCK": 32},
            {"size": 4_000_000, "status": "crashed", "flags": "-O3", "env_MODE": "a"},
        ]
    )
    return analysis.load(store, "demo")


def test_conditions_select_rows(dataset):
    expected = {
        "size > 256": [1, 2],
        " 256 < size <= 512": [1],
        "'-O3' in flags and not status == 'ok'": [2],
        "'-g' not in flags": [0, 2],
        "size in (256, 512) or MODE == 'a'": [0, 1, 2],
        "flags not in ['-O2', '-O3']": [1],
        "BLOCK * 16 <= size and param_BLOCK != 16": [1],
        "isnan(time)": [2],
        "not throttled": [1, 2],
        "size ** 3 > 1e19 and size * size * size > 1e19": [2],
        "max(size, 300, BLOCK) == 300": [0],
        "measured_at > '2026-01-01'": [0, 1, 2],
        "flags.startswith('-O3') and size % 3": [1, 2],
        "BLOCK & 16": [0],
        "(BLOCK if size > 256 else 1) == 32": [1],
        "size == '512'": [1],
        "9 ** 9 ** 9 ** 9 < size": [],
    }
    assert {text: np.flatnonzero(matching(dataset, [text])).tolist() for text in expected} == expected


def test_arithmetic_gives_a_number_for_each_point(dataset):
    np.testing.assert_array_equal(evaluate(dataset, "size * log2(BLOCK)"), [1024, 2560, np.nan])


def test_mistakes_are_named(dataset):
    expected = {
        "sise > 1": "Did you mean 'size'",
        "kernel == add2d": "needs quotes",
        "size = 1": "write ==",
        "size == 256 or 512": "512 alone is no condition",
        "size ^ 2 > 1": "for a power",
        "flags > 1": "not supported between",
        "flags.__class__": "access to __attributes",
        "open('x')": "not defined",
    }
    for text, message in expected.items():
        with pytest.raises(ConfigError, match=message):
            matching(dataset, [text])
