from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

OLD, NEW = {"point_key": "old", "code_hash": "old"}, {"point_key": "new", "code_hash": "new"}


def outcomes(analyse, *options):
    outcome = analyse("check", "demo", "--json", *options)
    return outcome.status, {found["point"]["size"]: found["outcome"] for found in outcome.json["points"]}


@pytest.mark.parametrize(
    ("earlier_runs", "point", "outcome"),
    [
        (1, {**NEW, "time": 1.3}, "regressed"),
        (1, {**NEW, "time": 1.15}, "unclear"),
        (1, {**NEW, "time": 1.0}, "unclear"),
        (1, {**NEW, "time": 1.3, "time_lo": 1.0, "time_hi": 1.6}, "unclear"),
        (1, {**OLD, "time": 1.6}, "unclear"),
        (1, {**OLD, "time": 3.0}, "regressed"),
        (1, {**NEW, "time": 3.0, "device_name": "Other CPU"}, "unclear"),
        (1, {**NEW, "time": 3.0, "timed_as": "fresh"}, "unclear"),
        (1, {**NEW, "time": 3.0, "timed_as": "steady"}, "regressed"),
        (2, {**NEW, "time": 1.15}, "regressed"),
        (2, {"time": 1.3}, "regressed"),
        (3, {**OLD, "time": 1.3}, "regressed"),
        (3, {**NEW, "time": 1.03}, "passed"),
        (3, {**NEW, "time": 0.5}, "improved"),
    ],
)
def test_a_short_history_catches_what_is_gross(write_run, analyse, earlier_runs, point, outcome):
    for number in range(earlier_runs):
        write_run([{**OLD, "time": 1 + 0.005 * number}])
    write_run([point])
    assert outcomes(analyse) == (int(outcome == "regressed"), {1024: outcome})


def test_on_a_busy_machine_the_fastest_samples_show_what_the_medians_hide(write_run, analyse):
    for busy in (1.0, 1.4, 1.1, 1.5):
        write_run([{**OLD, "sample_time": [1.0, *[busy] * 8]}])
    write_run([{**NEW, "sample_time": [1.3] * 9}])
    (found,) = analyse("check", "demo", "--json").json["points"]
    assert (found["outcome"], found["ratio"]) == ("regressed", pytest.approx(1.3))


def test_fastest_samples_that_have_jumped_before_raise_no_alarm(write_run, analyse):
    for lucky in (0.5, 0.5, 0.9, 0.5, 0.5, 0.5):
        write_run([{**OLD, "sample_time": [lucky, *[1.0] * 8]}])
    write_run([{**NEW, "sample_time": [0.85, *[1.0] * 8]}])
    assert analyse("check", "demo").status == 0


def test_the_first_run_is_unclear(write_run, analyse):
    write_run([{"time": 1.0}])
    outcome = analyse("check", "demo")
    assert (outcome.status, "Unclear" in outcome.out) == (0, True)
    assert analyse("check", "demo", "--strict").status == 1


def test_a_point_that_fails_or_vanishes_raises_the_alarm_even_under_a_filter(write_run, analyse):
    write_run(
        [
            *({"size": size, "time": 1.0} for size in (1, 2, 3)),
            *({"size": s, "status": "wrong"} for s in (4, 5)),
        ]
    )
    failures = [
        {"size": 1, "status": "crashed"},
        {"size": 2, "status": "skipped"},
        {"size": 4, "status": "wrong"},
    ]
    write_run([*failures, {"size": 5, "time": 1.0}, {"size": 6, "time": 1.0, "param_K": 1}])
    expected = {1: "failed", 2: "failed", 3: "missing", 4: "still failing", 5: "fixed", 6: "new"}
    assert outcomes(analyse) == (1, expected)
    assert outcomes(analyse, "--where", "time > 0 and size < 4") == (
        1,
        {1: "failed", 2: "failed", 3: "missing"},
    )
    assert outcomes(analyse, "--where", "K == 1") == (0, {6: "new"})


def test_a_broken_night_hides_no_slowdown(write_run, analyse):
    skipped = {"size": 1, "status": "skipped"}
    for point in ({"time": 1.0}, {"status": "build_failed"}, {"time": 3.0}):
        write_run([point, skipped])
    assert outcomes(analyse) == (1, {1024: "regressed", 1: "skipped"})


def test_copies_neither_pass_nor_count_as_history(write_run, analyse):
    first = write_run([{"time": 1.0}]).split("/")[1]
    for _ in range(4):
        write_run([{"time": 1.0, "measured_in": first}])
    assert outcomes(analyse) == (0, {1024: "copied"})
    assert outcomes(analyse, "--strict")[0] == 1
    write_run([{"time": 1.2}])
    assert "too little history (1 run)" in analyse("check", "demo").out


def test_a_resumed_run_is_judged_on_what_its_first_attempt_measured(write_run, analyse):
    write_run([{"time": 1.0}])
    attempt = write_run([{"time": 3.0}], state="interrupted").split("/")[1]
    write_run([{"time": 3.0, "measured_in": attempt}])
    assert outcomes(analyse) == (1, {1024: "regressed"})


def test_an_accepted_step_is_the_new_level_but_not_against_an_older_run(write_run, analyse):
    for tag, time in (("v1", 1.0), ("v2", 1.01), ("v3", 2.0), ("v4", 2.01)):
        write_run([{"time": time}], tag=tag)
    assert outcomes(analyse) == (0, {1024: "passed"})
    assert outcomes(analyse, "--against", "v1") == (1, {1024: "regressed"})
    assert outcomes(analyse, "--against", "v1", "--threshold", "150%") == (0, {1024: "passed"})
    assert analyse("check", "demo", "--against", "v4").status == 2
    assert analyse("check", "demo", "--threshold", "5").status == 2


def test_markdown_and_junit_keep_text_as_text(write_run, analyse, tmp_path):
    flags = "-DA=a|b *c* <i>&amp;"
    write_run([{"flags": flags, "time": 1.0}, {"time": 1.0}])
    write_run([{"flags": flags, "status": "crashed", "message": "\x1b[31m]]>\nboom"}, {"time": 1.0}])
    analyse("check", "demo", "--markdown", tmp_path / "gate.md", "--junit", tmp_path / "out/gate.xml")
    page = MarkdownIt().enable("table").render((tmp_path / "gate.md").read_text())
    assert "<td>-DA=a|b *c* &lt;i&gt;&amp;amp;</td>" in page
    suite = ElementTree.parse(tmp_path / "out/gate.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["2", "1", "1"]
    assert flags in suite.find("testcase[failure]").get("name")


def test_history_tells_a_step_from_a_spike(write_run, analyse):
    for night, (stepped, spiked) in enumerate([(1, 1), (1.01, 1), (1, 2), (1.5, 1.01), (1.51, 1)]):
        write_run([{"size": 1, "time": stepped}, {"size": 2, "time": spiked}], tag=f"night{night}")
    marks = [
        [entry["mark"] for entry in point["runs"]]
        for point in analyse("history", "demo", "--json").json["points"]
    ]
    assert marks == [["", "", "", "slower", ""], ["", "", "spike", "", ""]]
    assert "slower (1.50×) at night3" in analyse("history", "demo").out
    assert "night4" in analyse("history", "demo", "--where", "size == 1").out
