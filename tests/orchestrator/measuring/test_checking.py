import numpy as np
import pytest

from orchestrator.errors import WrongOutputError
from orchestrator.measuring.checking import check_outputs, relative_error


@pytest.mark.parametrize("scale", [1, 1e-200, 1e-312, 1e200])
def test_the_error_does_not_depend_on_the_scale(scale):
    expected = np.random.default_rng(0).random((300, 400)) * scale
    assert relative_error(expected * 1.01, expected) == pytest.approx(0.01, rel=1e-3)
    assert relative_error(expected.copy(), expected) == 0


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ([np.nan, 1.0], [np.nan, 1.0]),
        ([1.0, 1.0], [np.nan, 1.0]),
        ([np.inf, 1.0], [1.0, 1.0]),
        ([1.0, 1.0], [np.inf, 1.0]),
        ([1e-30, 0.0], [0.0, 0.0]),
        ([2**62 + 1, 0], [2**62, 0]),
        ([1 + 1j], [1 - 1j]),
        ([True, False], [True, True]),
    ],
)
def test_these_never_pass(actual, expected):
    with pytest.raises(WrongOutputError):
        check_outputs({"a": np.array(actual)}, {"a": np.array(expected)}, None)


@pytest.mark.parametrize("values", [[0.0, 0.0], [np.inf, 1.0], [], [3, 4]])
def test_equal_values_pass(values):
    assert check_outputs({"a": np.array(values)}, {"a": np.array(values)}, None) == 0


def test_nan_fails_even_with_nothing_to_compare_against():
    with pytest.raises(WrongOutputError, match="1 of the 2 values"):
        check_outputs({"a": np.array([np.nan, 1.0])}, None, None)


def test_the_default_tolerance_follows_the_dtype():
    expected = {"a": np.ones(4)}
    assert check_outputs({"a": np.full(4, 1 + 1e-6, np.float32)}, expected, None) > 0
    with pytest.raises(WrongOutputError):
        check_outputs({"a": np.full(4, 1 + 1e-6)}, expected, None)


def test_an_integer_output_that_was_never_written_fails_without_a_reference():
    with pytest.raises(WrongOutputError, match="never written"):
        check_outputs({"a": np.full(8, 0xA5, np.uint8).view(np.int32)}, None, None)
