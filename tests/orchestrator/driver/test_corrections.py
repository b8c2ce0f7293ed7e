"""A point that fails when it is measured again loses its stored time, and is not reused."""

import math

import numpy as np

from analysis.__main__ import main as analyse
from orchestrator.driver.corrections import Corrections, Failure
from orchestrator.model.points import Point
from orchestrator.model.results import Result

# Its arguments are a counter's name, the executions that go well, its time, and what it does after those.
PROGRAM = """
n=$(cat "$0.$1" 2>/dev/null); echo $((n + 1)) > "$0.$1"
echo "t $3"
if [ "${n:-0}" -lt "$2" ]; then echo right; else $4; fi
"""
FEW_SAMPLES = "measure.samples=1"


def program(project, name, good, time, then="true"):
    script = project.write("state/program.sh", PROGRAM)
    return {
        "run": ["sh", str(script), name, str(good), time, then],
        "time": {"regex": r"t (\S+)", "unit": "us"},
        "metrics": {"printed": {"regex": r"t (\S+)"}},
        "expect": ["right"],
    }


def test_a_final_corrects_the_rows_of_those_that_fail_in_it(project, capsys):
    variants = {
        "plain": program(project, "plain", 999, "9.000"),
        "racy": program(project, "racy", 3, "1.000"),
        "frail": program(project, "frail", 3, "2.000", then="false"),
        "sound": program(project, "sound", 999, "3.000"),
    }
    project.sweep(kernel=project.kernel("k", {"variants": variants}, {}), size=1)
    ran = project.run("search=random", FEW_SAMPLES)
    rows = ran.by("variant")
    assert rows["status"].to_dict() == {"plain": "ok", "racy": "wrong", "frail": "crashed", "sound": "ok"}
    assert np.isnan(rows.loc[["racy", "frail"], ["time", "ratio"]]).all(axis=None)
    assert np.isnan(rows.loc["racy", ["metric_printed", "peak_memory", "process_time"]].astype(float)).all()
    assert rows["metric_printed"]["sound"] == 3
    assert rows["message"]["racy"].startswith("when measured again: the expected 'right'")
    assert ran.dataset.attrs["counts"] == {"ok": 2, "wrong": 1, "crashed": 1}
    assert ran.dataset.attrs["search"]["problems"][0]["winner"]["coordinates"]["variant"] == "sound"
    assert "2 ok, 1 wrong, 1 crashed" in ran.stdout
    assert analyse(["best", str(project.store), "mine"]) == 0
    assert "\nsound " in capsys.readouterr().out

    again = project.run("search=random", FEW_SAMPLES)
    assert "2 ok, 1 wrong, 1 crashed; 2 measured, 2 reused" in again.stdout


def test_a_reused_baseline_that_fails_beside_a_new_point_is_corrected(project):
    variants = {name: program(project, name, 999, "1.000") for name in ("plain", "first", "second")}
    kernel = project.kernel("k", {"variants": variants}, {})
    project.sweep(kernel=kernel, size=1, baseline={"variant": "plain"})
    assert set(project.run("sweep.variant=[plain,first]", FEW_SAMPLES).rows["status"]) == {"ok"}
    project.write("state/program.sh.plain", "999")
    ran = project.run(FEW_SAMPLES)
    rows = ran.by("variant")
    assert rows["status"].to_dict() == {"plain": "wrong", "first": "ok", "second": "ok"}
    assert rows["ratio"].isna().all()
    assert rows["message"][["first", "second"]].str.endswith("no ratio: its baseline has no time").all()
    assert "1 measured, 2 reused" in ran.stdout and ran.status == 1


def test_a_point_that_fails_in_the_search_for_its_flag_loses_its_time(project):
    source = f"""#include <stdio.h>
    int main(void) {{
        FILE *count = fopen("{project.folder}/count", "a");
        if (TIME > 1) fputc('.', count);
        printf("t %d.000\\n%s\\n", TIME, TIME > 1 && ftell(count) > 3 ? "amiss" : "right");
    }}"""
    variant = {"build": ["{cc}", "{flags}", "main.c"], "run": ["./a.out"], "expect": ["right"]}
    variant["time"] = {"regex": r"t (\S+)", "unit": "us"}
    kernel = project.kernel("k", {"variants": {"v": variant}}, {"main.c": source})
    ran = project.sweep(kernel=kernel, flags=["-DTIME=1", "-DTIME=9 -DUNUSED"]).run("blame=true", FEW_SAMPLES)
    row = ran.by("flags").loc["-DTIME=9 -DUNUSED"]
    assert row.status == "wrong" and row.message.startswith("when measured again") and math.isnan(row.time)
    assert [finding["effect"] for finding in ran.dataset.attrs["blame"]] == ["wrong"]


def test_the_same_code_on_the_same_input_shares_a_failure():
    def result(flags, size, code):
        return Result(
            Point("k", "v", "cpu", "gcc", size, flags=flags), None, False, status="ok", code_key=code
        )

    results = [
        result("-O3", 1, "a"),
        result("-O3 -g", 1, "a"),
        result("-O3 -g", 2, "a"),
        result("-O1", 1, "b"),
    ]
    corrections = Corrections()
    corrections.add(results[0].point, Failure("wrong", "a race"), results)
    changes = list(map(corrections.changes, results))
    assert [new.get("status") for new in changes] == ["wrong", "wrong", None, None]
    assert math.isnan(changes[1]["time"])
    assert results[0].point.label() in changes[1]["message"]
