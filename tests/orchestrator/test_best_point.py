"""A run's own table and `best` divide a sweep into the same problems."""

from orchestrator.model.results import Result
from orchestrator.terminal.table import table

ARGS = {
    "a": {"dtype": "float64", "shape": ["size * M"], "intent": "out"},
    "steps": {"dtype": "int32", "value": "STEPS"},
}


def plan_of(project, *overrides):
    manifest = {
        "args": ARGS,
        "params": {name: {"default": 1} for name in ("M", "STEPS", "TILE")},
        "variants": {"plain": {"source": "k.c", "entry": "k"}},
    }
    kernel = project.kernel("k", manifest, {"k.c": "void k(double *a, int steps) {}\n"})
    project.sweep(kernel=kernel, size=1, params={"M": [1, 9], "STEPS": [1, 2], "TILE": list(range(1, 71))})
    return project.plan(*overrides)


def test_inputs_make_problems_and_a_search_tunes_scalars(project):
    assert plan_of(project).problem_axes() == {"k": ["kernel", "size", "param_M", "param_STEPS"]}
    assert plan_of(project, "search=random").problem_axes() == {"k": ["kernel", "device", "size", "param_M"]}


def test_a_long_table_shows_the_leaders_of_every_problem(project):
    plan = plan_of(project)
    results = []
    for point in plan.points:
        params = dict(point.params)
        seconds = params["M"] * params["STEPS"] * (1 + abs(params["TILE"] - 30) / 1000)
        results.append(Result(point, point, False, status="ok", verdict="baseline", time=seconds))
    header, *rows, _ = table(plan, results)
    assert header.split()[:3] == ["M", "STEPS", "TILE"]
    assert [row.split()[:3] for row in rows[::5]] == [[m, steps, "30"] for m in "19" for steps in "12"]
