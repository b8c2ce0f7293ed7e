import signal

import pytest

from tests.support import TRIAD_C, rows_of, wait_for

WIDE = {"X": {"start": 1, "stop": 30, "step": 1}, "Y": {"start": 1, "stop": 30, "step": 1}}
SHORT_FINAL = "measure.budget=0"


def findings(outcome):
    return outcome.dataset.attrs["search"]["problems"]


def params(point):
    return point["coordinates"]["param_X"], point["coordinates"]["param_Y"]


def test_a_small_space_is_exhausted_and_the_fastest_correct_point_wins(valley):
    outcome = valley(where="X + Y != 4").run("search=tpe", SHORT_FINAL)
    rows, [finding] = outcome.rows, findings(outcome)
    assert sorted(zip(rows.param_X, rows.param_Y, rows.status, strict=True)) == [
        *[(0, 1, "wrong"), (0, 2, "wrong")],
        *[(1, 1, "ok"), (1, 2, "ok"), (2, 1, "ok"), (3, 2, "ok")],
    ]
    assert finding["exhausted"]
    assert params(finding["winner"]) == (3, 2)
    assert finding["winner"]["time_lo"] <= finding["winner"]["time"] <= finding["winner"]["time_hi"]
    assert params(finding["baseline"]) == (1, 1)
    assert finding["baseline"]["ratio"] > 3
    assert outcome.dataset.attrs["planned"] == 6
    assert any("winner" in line and "X=3 Y=2" in line for line in outcome.stdout.splitlines())
    assert outcome.status == 1


def test_it_resumes_goes_further_and_starts_afresh_after_an_edit(valley):
    project = valley(params=WIDE)
    first = project.run("search=tpe", "search.budget=16", SHORT_FINAL)
    assert (first.status, first.rows.point_id.nunique(), len(first.rows)) == (0, 16, 16)

    again = project.run("search=tpe", "search.budget=16", SHORT_FINAL)
    assert again.run == first.run
    assert "0 measured, 16 reused" in again.stdout
    assert "finalists" not in again.stderr
    assert findings(first)[0]["winner"]["label"] in again.stdout

    further = project.run("search=tpe", "search.budget=22", SHORT_FINAL)
    assert "6 measured, 16 reused" in further.stdout
    assert further.rows.point_id.nunique() == further.dataset.attrs["planned"] == 22

    source = project.folder / "valley/valley.c"
    source.write_text(source.read_text().replace("2000", "1000"))
    assert "5 measured, 0 reused" in project.run("search=tpe", "search.budget=5", SHORT_FINAL).stdout


def test_a_budget_of_time_ends_and_stays_spent(valley):
    project = valley(params={"X": WIDE["X"], "Y": {"start": 1, "stop": 1000, "step": 1}})
    first = project.run("search=random", "search.budget=0.3s", SHORT_FINAL)
    assert first.dataset.attrs["search"]["seconds"] >= 0.3
    assert 1 < len(first.rows) == first.dataset.attrs["planned"]
    assert " 0 measured" in project.run("search=random", "search.budget=0.3s", SHORT_FINAL).stdout


def test_an_interrupted_search_keeps_its_points(valley):
    project = valley(params={"X": WIDE["X"], "Y": {"start": 1, "stop": 1000, "step": 1}})
    settings = ["search=random", "measure=quick", "measure.evidence=false", SHORT_FINAL]
    process = project.start(*settings, "search.budget=30000")
    wait_for(project.runs)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == 130
    kept = len(rows_of(project.runs()[0]))
    outcome = project.run("search=random", SHORT_FINAL, f"search.budget={kept + 3}")
    assert f" 3 measured, {kept:,} reused" in outcome.stdout


def test_sizes_share_the_budget_and_what_cannot_run_takes_none(valley):
    variants = {
        "absent": {"source": "valley.c", "entry": "valley", "toolchain": "absent"},
        "plain": {"source": "valley.c", "entry": "valley"},
    }
    project = valley({"variants": variants}, params=WIDE, size=[1, 2])
    outcome = project.run("search=random", "search.budget=9", "toolchain.absent.cc=no-such-cc", SHORT_FINAL)
    counts = outcome.rows.groupby(["variant", "status", "size"]).size().to_dict()
    assert counts == {
        ("absent", "skipped", 1): 1,
        ("absent", "skipped", 2): 1,
        ("plain", "ok", 1): 5,
        ("plain", "ok", 2): 4,
    }
    assert [finding["winner"]["coordinates"]["size"] for finding in findings(outcome)] == [1, 2]
    assert outcome.status == 0


def test_forty_toggles_are_searched_and_resumed(project):
    toggles = [f"-DUNUSED_{index}" for index in range(40)]
    project.sweep(kernel=project.triad(), size=64, flags="-O1", toggles=toggles)
    outcome = project.run("search=tpe", "search.budget=5", SHORT_FINAL)
    assert outcome.rows["flags"].nunique() == 5
    [finding] = findings(outcome)
    assert finding["space"] == 2**40
    assert finding["winner"]["coordinates"]["flags"] == "-O1"  # All have the same machine code.
    assert "0 measured, 5 reused" in project.run("search=tpe", "search.budget=5", SHORT_FINAL).stdout


SOMETIMES_BROKEN = f"#if MODE == 2\n#error no\n#endif\n{TRIAD_C.replace('i < n', 'i < (MODE == 1 ? 1 : n)')}"


@pytest.mark.parametrize(("modes", "winner"), [([0, 1], 0), ([2, 1], None)])
def test_without_a_reference_only_what_matches_the_baseline_can_win(project, modes, winner):
    kernel = project.triad({"plain": SOMETIMES_BROKEN}, reference=None)
    outcome = project.sweep(kernel=kernel, size=10000, params={"MODE": modes}).run("search=tpe", SHORT_FINAL)
    [finding] = findings(outcome)
    assert (finding["winner"] and finding["winner"]["coordinates"]["param_MODE"]) == winner
    assert ("No winner" in outcome.stdout) == (winner is None)


def test_a_mistake_at_a_sampled_point_names_it(valley):
    outcome = valley({"bytes": "8 / (X - 2) ** 2"}).run("search=random")
    assert outcome.status == 2
    assert "kernel.yaml" in outcome.stderr
    assert "X=2" in outcome.stderr


def test_a_program_is_judged_by_the_sum_of_its_regions(project):
    script = 'echo "load $((100 / $1)) solve $((4 * $1)) right"'
    regions = {name: {"regex": rf"{name} (\d+)", "unit": "ms"} for name in ("load", "solve")}
    app = {"run": ["sh", "app.sh", "{TILE}"], "expect": "right", "regions": regions}
    kernel = project.kernel("app", {"variants": {"app": app}}, {"app.sh": script})
    outcome = project.sweep(kernel=kernel, size=1, params={"TILE": [1, 5, 20]}).run("search=tpe", SHORT_FINAL)
    [finding] = findings(outcome)
    assert finding["winner"]["coordinates"]["param_TILE"] == 5
    assert finding["baseline"]["ratio"] == pytest.approx(104 / 40)
    assert len(outcome.rows) == outcome.dataset.attrs["planned"] == 6
