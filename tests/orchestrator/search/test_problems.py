import pytest

from orchestrator.errors import ConfigError
from orchestrator.search.problems import describe_search, find_problems


def labels(project, *overrides):
    return [problem.label() for problem in find_problems(project.plan("search=tpe", *overrides))]


def test_what_changes_the_task_separates_problems(valley):
    project = valley({"flops": "Y"}, threads=[1, 2], flags=["-O1", "-O2"])
    assert labels(project) == [f"valley cpu size=1 Y={y} threads={n}" for y in (1, 2) for n in (1, 2)]
    assert labels(project, "search.over=[Y,threads]") == ["valley cpu size=1"]
    assert len(labels(project, "search.per=X")) == 16


def test_a_size_that_where_leaves_nothing_of_is_no_problem(valley):
    assert labels(valley(size=[1, 2], where="X + 1 < size")) == ["valley cpu size=2"]


def test_the_baseline_is_the_sweeps_or_else_an_allowed_point(valley):
    project = valley(flags=["-O1", "-O2"], toggles=["-g"], baseline={"flags": "-O2 -g", "params": {"X": 3}})
    assert describe_search(project.plan("search=tpe"))[1].endswith("gcc -O2 -g size=1 X=3 Y=1")
    [problem] = find_problems(valley(where="X == 2").plan("search=tpe"))
    assert dict(problem.openers[0].params)["X"] == 2


@pytest.mark.parametrize(("budget", "points", "seconds"), [("1e3", 1000, 0), ("90s", 0, 90), ("1.5m", 0, 90)])
def test_budgets(valley, budget, points, seconds):
    settings = valley().plan("search=random", f"search.budget={budget}").config.search
    assert (settings.points, settings.seconds) == (points, seconds)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        *(
            (f"search.budget={text}", "a number of points")
            for text in ("0", "-3", "2.5", "0s", "soon", "5ms")
        ),
        ("search.budget=1e9", "the limit is 100,000"),
        ("search.budget=1", "shared by 2 problems"),
        ("search.kind=grid", "unknown value 'grid'"),
        ("search.per=x", "Did you mean 'X'"),
        ("search.over=size", "always has a winner of its own"),
        ("sweep.where='X > 9'", "no point was found"),
        ("sweep.baseline.variant=tuned", "'tuned' is not in the sweep"),
        ("sweep.size={start:1,stop:5000,step:1}", "the limit is 1,000 problems"),
    ],
)
def test_mistakes_are_found_before_the_search(valley, override, message):
    with pytest.raises(ConfigError, match=message):
        labels(valley(size=[1, 2]), override)
