import math
import random
from statistics import median

import pytest

from orchestrator.planning.space import Slice
from orchestrator.search.branches import Branch
from orchestrator.search.problems import SearchProblem
from orchestrator.search.sampler import Sampler


def branch(variant="plain", flags=("",), toggles=(), **params):
    axes = {"size": (1,), "threads": (1,), "ranks": (1,), "target": ("",), "flags": flags}
    axes |= {f"param_{name}": tuple(v) for name, v in params.items()}
    return Branch(Slice("k", variant, "cpu", "gcc", axes, toggles))


def search(branches, cost, budget, kind="tpe", seed=0, allow=lambda point: True):
    sampler, tried = Sampler(SearchProblem({}, tuple(branches), ()), allow, kind, seed), []
    while len(tried) < budget and (point := sampler.ask()):
        sampler.tell(point, cost(point))
        tried.append(point)
    return tried


def bowl(point):
    return 1 + sum(abs(value - 13) for _, value in point.params)


@pytest.mark.parametrize("kind", ["tpe", "random"])
def test_every_allowed_point_comes_exactly_once(kind):
    # Both the branches and the flag sets overlap.
    branches = [branch(flags=("", "-g"), toggles=("-g",), X=xs, Y=[3, 1, 2]) for xs in ([1, 2, 3], [3, 4])]

    def allow(point):
        return dict(point.params)["X"] != dict(point.params)["Y"]

    expected = {point for own in branches for point in own.part.points() if allow(point)}
    assert sorted(search(branches, bowl, math.inf, kind, allow=allow)) == sorted(expected)


def test_a_rule_that_allows_almost_nothing_is_still_met():
    tried = search([branch(X=range(100), Y=range(100))], bowl, 5, allow=lambda point: bowl(point) == 1)
    assert [point.params for point in tried] == [(("X", 13), ("Y", 13))]


def test_tpe_uses_the_order_of_numbers_however_they_are_listed():
    values = random.Random(0).sample(range(50), 50)
    space = [branch(X=values, Y=values, Z=values)]
    tpe, chance = (
        median(min(map(bowl, search(space, bowl, 80, kind, seed))) for seed in range(3))
        for kind in ("tpe", "random")
    )
    assert tpe <= 4 < chance


def test_tpe_favours_the_faster_variant():
    branches = [branch(variant, X=range(100)) for variant in ("slow", "fast")]
    tried = search(branches, lambda point: 1 if point.variant == "fast" else 2, 50)
    assert sum(point.variant == "fast" for point in tried) > 30


def test_the_seed_decides_the_points():
    first, again, other = (search([branch(X=range(999))], bowl, 20, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_a_position_is_found_again_from_its_coordinates():
    own = branch(flags=("", "-O2", "-O2 -x"), toggles=("-a", "-a -b", "-c+"), X=[2, 0.5, 1], MODE=[1, "on"])
    for position in own.walk(random.Random(0)):
        point = own.point(position)
        stored = point.coordinates() | {"param_MODE": str(dict(point.params)["MODE"])}
        assert own.point(own.position_of(stored)) == point


@pytest.mark.parametrize(
    "cost", [lambda point: math.inf, lambda point: 1, lambda point: point.params[0][1] % 2 or math.inf]
)
def test_failures_and_equal_times_do_not_stop_it(cost):
    assert len(set(search([branch(X=range(8), Y="abcd")], cost, math.inf))) == 32
