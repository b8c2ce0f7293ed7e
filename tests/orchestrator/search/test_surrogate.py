from orchestrator.planning.space import Slice
from orchestrator.search.branches import Branch
from orchestrator.search.surrogate import most_promising_first

LINE = Branch(Slice("k", "v", "cpu", "gcc", {"param_X": tuple(range(21))}))


def test_it_looks_beside_fast_results_and_away_from_failures():
    results = {(0,): float("inf"), (5,): 9.0, (10,): 4.0, (15,): 1.0, (20,): 2.0}
    assert most_promising_first(LINE, [(2,), (8,), (16,)], results, []) == [(16,), (8,), (2,)]


def test_it_keeps_away_from_points_that_are_being_measured():
    for pending, expected in (((1,), (20,)), ((19,), (0,))):
        assert most_promising_first(LINE, [(0,), (20,)], {(10,): 1.0}, [pending])[0] == expected
