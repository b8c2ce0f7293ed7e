import subprocess
import sys


def test_list_shows_owner_progress_and_state_beside_a_newer_format(write_run, analyse):
    points = [{"time": 1.0}, {"size": 2, "status": "crashed"}]
    write_run(points, user="first", tag="[bold]night")
    write_run(points, state="running", planned=5)
    write_run(points, state="interrupted")
    write_run(points, state="running", driver={"space": "elsewhere"}, format_version=99)
    states = [entry["state"] for entry in analyse("list", "--json").json["runs"]]
    assert states == ["finished", "live", "interrupted", "newer format"]
    text = analyse("list").out
    assert all(part in text for part in ("[bold]night", "2/5", "format version 99", "4 runs"))
    assert len(analyse("list", "demo", "--user", "first", "--json").json["runs"]) == 1


def test_list_calls_a_run_dead_when_its_driver_is_gone(store, analyse):
    script = "from orchestrator.store import location, writer\n"
    script += f"writer.RunWriter(location.locate({str(store)!r}), 'demo').commit()"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert analyse("list", "--json").json["runs"][0]["state"] == "dead"
    assert "no points yet" in analyse("show", "demo").err


def test_show_filters_sorts_and_groups(write_run, analyse):
    run = write_run(
        {"size": n, "flags": f, "time": n / speed} for n in (4, 2) for f, speed in (("-O2", 1), ("-O3", 4))
    )

    def times(*options, table="points"):
        shown = analyse("show", "demo", "--json", *options)
        assert run in shown.err
        return [row["time"] for row in shown.json[table]]

    assert times() == [2, 0.5, 4, 1]
    assert times("--sort", "time", "--descending", "--limit", "3") == [4, 2, 1]
    assert times("--where", "size > 2", "--where", "flags == '-O3'") == [1]
    assert times("--group", "flags", table="groups") == [3, 0.75]
    assert "750 ms" in analyse("show", "demo", "--group", "flags").out
    assert "1 of 4 rows" in analyse("show", "demo", "--limit", "1").out
    assert analyse("show", "demo", "--where", "size > 9").status == 2
    assert "Did you mean 'time'" in analyse("show", "demo", "--sort", "tmie").err


def test_show_spans_runs_and_marks_copies(write_run, analyse):
    first = write_run([{"time": 1.0}])
    write_run([{"time": 1.0, "measured_in": first.split("/")[1]}, {"size": 2, "time": 3.0}])
    assert len(analyse("show", "demo", "--runs", "5", "--json").json["points"]) == 3
    assert analyse("show", "demo", "--runs", "5").out.count("copied") == 1


def test_show_says_when_it_passes_over_an_unfinished_run(write_run, analyse):
    write_run([{"time": 1.0}])
    assert write_run([{"time": 1.0}], state="interrupted") in analyse("show", "demo").out


def test_text_is_neither_markup_nor_cut_nor_a_control_sequence(write_run, analyse):
    flags = "-DA=[/red] -DB=:smile: " + "-Dlong " * 40 + "-Dé"
    write_run([{"flags": flags, "time": 1.0}, {"status": "crashed", "message": "\x1b[2Jgone"}])
    text = analyse("show", "demo").out
    assert flags in text
    assert "\\x1b[2Jgone" in text


def test_a_misspelt_command_gets_the_nearest(analyse):
    outcome = analyse("shwo", "demo")
    assert (outcome.status, "Did you mean 'show'" in outcome.err) == (2, True)
