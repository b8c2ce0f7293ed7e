from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pytest

from orchestrator.model.validation import BadValueError, Scalar, parse, require


@dataclass(frozen=True)
class Span:
    start: int
    step: float = 1.0

    def __post_init__(self):
        require(self.step > 0, "step", "must be above 0")


@dataclass(frozen=True)
class NamedSpan(Span):
    name: str = ""


@dataclass(frozen=True)
class Axes:
    size: tuple[int, ...] | Span = ()
    params: Mapping[str, tuple[Scalar, ...] | Span] = field(default_factory=dict)
    label: str | None = "none"
    cache: Literal["warm", "cold"] = "warm"


def test_values_are_read_as_people_write_them():
    given = {"size": "1e3", "params": {"A": ["0.5", "x", True], "B": None, 7: {"start": "2"}}, "label": None}
    assert parse(Axes, given) == Axes((1000,), {"A": (0.5, "x", 1), "7": Span(2)})


def test_a_built_dataclass_stays_as_it_is():
    span = NamedSpan(1, name="kept")
    axes = parse(Axes, {"size": span, "params": {"A": span}})
    assert axes.size is span and axes.params["A"] is span


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"size": {"strat": 1}}, "size.strat: unknown key. Did you mean 'start'? Valid: start, step"),
        ({"size": {"step": 1}}, "size.start: this key is required"),
        ({"params": {"A": {"start": 1, "step": 0}}}, "params.A.step: must be above 0"),
        ({"size": []}, "size: the list is empty; give a value or leave the key out"),
        ({"size": [1, True]}, "size: expected a whole number, got True"),
        ({"size": [1, None]}, 'size: an entry is empty; write "" for empty text'),
        ({"size": {"start": 1, "step": "inf"}}, "size.step: expected a finite number, got 'inf'"),
        ({"params": 3}, "params: expected a mapping of names to values, got 3"),
        (
            {"label": {"a": 1}},
            "label: expected one value, got {'a': 1}; text with braces or ': ' needs quotes",
        ),
        ({"cache": "cool"}, "cache: unknown value 'cool'. Did you mean 'cold'? Valid: cold, warm"),
    ],
)
def test_a_mistake_is_named_at_its_key(given, message):
    with pytest.raises(BadValueError) as raised:
        parse(Axes, given, ("sweep",))
    assert str(raised.value) == f"sweep.{message}"


def test_a_fault_in_a_check_is_not_blamed_on_the_data():
    @dataclass(frozen=True)
    class Faulty:
        def __post_init__(self):
            int("fault")

    with pytest.raises(ValueError, match="invalid literal") as raised:
        parse(Faulty, {})
    assert not isinstance(raised.value, BadValueError)
