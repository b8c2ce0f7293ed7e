"""Runs that are damaged, forbidden, deleted or misdated, as the commands meet them."""

import errno
import json
import os
import shutil
from datetime import datetime, timedelta
from itertools import product

import pytest

import analysis
from analysis.gate import tracks
from orchestrator.errors import DamagedRunError, StoreWarning
from orchestrator.store import location, writer

YEAR = timedelta(days=365)


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def flip(path):
    content = bytearray(path.read_bytes())
    content[content.find(b'"planned": 1') + 11 if path.suffix == ".json" else len(content) // 2] ^= 2
    path.write_bytes(content)


def times_in_history(outcome):
    (point,) = outcome.json["points"]
    return [entry["time"] for entry in point["runs"]]


def test_every_kind_of_harm_to_a_file_is_found(store, write_run, analyse):
    expected = {}
    for harm, file in product((os.unlink, cut, flip), ("time/c.0", "zarr.json")):
        run = write_run([{"time": 1.0}])
        harm(store / run / file)
        expected[run] = f"{store / run} is damaged: {file}"
    found = {run["run"]: run["reason"] for run in analyse("verify", "--json").json["runs"]}
    assert {run: found[run][: len(start)] for run, start in expected.items()} == expected


@pytest.mark.parametrize(("harm", "file"), [(os.unlink, "time/c.0"), (cut, "zarr.json")])
def test_a_damaged_run_is_named_and_stops_no_other(store, write_run, analyse, harm, file):
    old, hurt = write_run([{"time": 1.0}], tag="old"), write_run([{"time": 12.0}], tag="hurt")
    write_run([{"time": 2.0}], "other")
    harm(store / hurt / file)

    for command in ("check", "show", "best", "history"):
        outcome = analyse(command, "demo")
        assert (outcome.status, f"{hurt} is damaged: {file}" in outcome.err) == (1, True), command
    with pytest.raises(DamagedRunError, match=hurt):
        analysis.load(store, "demo")
    with pytest.warns(StoreWarning, match=hurt):
        assert analysis.load(store).time.values.tolist() == [2.0]
    assert analysis.load(store, "demo", tag="old").time.values.tolist() == [1.0]
    listed = {run["run"]: run["state"] for run in analyse("list", "demo", "--json").json["runs"]}
    assert listed == {old: "finished", hurt: "damaged" if file == "zarr.json" else "finished"}
    verified = analyse("verify", "--json")
    assert (verified.status, verified.json["counts"]) == (1, {"damaged": 1, "intact": 2})
    assert analyse("verify", old).status == 0

    later = write_run([{"time": 1.0}])
    assert analyse("check", "demo").status == 1
    for outcome in (analyse("check", "demo", "--against", "old"), analyse("show", "demo", "--runs", "3")):
        assert (outcome.status, outcome.err.count(hurt)) == (0, 1)
    history = analyse("history", "demo", "--json")
    assert (times_in_history(history), hurt in history.err) == ([1.0, 1.0], True)
    (store / later / "time/c.0").unlink()
    assert f"{later} is damaged" in analyse("check", "demo").err


def test_a_damaged_run_of_another_user_is_not_in_the_way(store, write_run, analyse, monkeypatch):
    write_run([{"time": 1.0}], user="me")
    monkeypatch.setenv("LOGNAME", "other")
    cut(store / write_run([{"time": 2.0}]) / "zarr.json")
    assert [analyse("show", "demo", "--user", user).status for user in ("me", "other")] == [0, 1]


def test_forbidden_and_deleted_runs_are_left_out_by_name(store, write_run, analyse, monkeypatch):
    _, deleted, forbidden, _, newest = (write_run([{"time": float(n)}]) for n in range(1, 6))
    write_run([{"time": 1.0}], "private")

    def refusing(read):
        def refuse(path):
            if any(name in str(path) for name in (forbidden, newest, "private")):
                raise PermissionError(errno.EACCES, "Permission denied")
            return read(path)

        return refuse

    def deleting(*arguments, open_run=tracks.open_run, **options):
        shutil.rmtree(store / deleted, ignore_errors=True)
        return open_run(*arguments, **options)

    for name in ("_content", "_subfolders"):
        monkeypatch.setattr(location, name, refusing(getattr(location, name)))
    monkeypatch.setattr(tracks, "open_run", deleting)
    history = analyse("history", "demo", "--json")
    assert times_in_history(history) == [1.0, 4.0]
    assert f"{deleted} has been deleted" in history.err
    assert all(f"{run} cannot be read: Permission denied" in history.err for run in (forbidden, newest))
    assert analyse("verify", "--json").json["counts"] == {"unreadable": 3, "intact": 2}
    assert "private cannot be read" in analyse("list").err
    assert analyse("check", "demo", "--strict", "--threshold", "900%", "--json").json["failed"]


@pytest.fixture
def write_dated(write_run, monkeypatch):
    def write(time, shift=timedelta()):
        clock = type("Clock", (), {"now": staticmethod(lambda zone: datetime.now(zone) + shift)})
        with monkeypatch.context() as patch:
            patch.setattr(writer, "datetime", clock)
            return write_run([{"time": time}])

    return write


@pytest.mark.parametrize("years", [(0, 1, 0), (0, 0, -1), (2, 1, 0)], ids=str)
def test_runs_count_in_the_order_in_which_they_ran(store, write_dated, analyse, years):
    runs = [write_dated(time, n * YEAR) for time, n in zip((1.0, 1.01, 12.0), years, strict=True)]
    for file in store.rglob("*"):  # As in a copy of the store.
        os.utime(file)
    checked = analyse("check", "demo", "--json")
    assert (checked.json["run"], checked.json["against"]) == (runs[2], runs[1])
    assert (checked.json["counts"], "clock" in checked.err) == ({"regressed": 1}, True)
    assert times_in_history(analyse("history", "demo", "--json")) == [1.0, 1.01, 12.0]


def test_the_stores_clock_places_a_misdated_run_that_no_later_run_has_seen(store, write_run, analyse):
    first, last = write_run([{"time": 1.0}]), write_run([{"time": 12.0}])
    ahead = (store / first).rename(store / first.replace("/20", "/21"))
    checked = analyse("check", "demo", "--json")
    assert (checked.json["run"], checked.json["counts"]) == (last, {"regressed": 1})
    assert f"{ahead.name} is dated in the future" in checked.err
    for file in ahead.rglob("*"):
        os.utime(file, (5e9, 5e9))
    refused = analyse("check", "demo")
    assert (refused.status, "nothing shows whether it is the newest" in refused.err) == (1, True)


def test_what_harms_no_row_leaves_a_run_in_use(store, write_run, analyse):
    edited, degraded = write_run([{"time": 1.0}]), write_run([{"time": 1.0}])
    group = json.loads((store / edited / "zarr.json").read_text())
    group["attributes"]["remark"] = "an argument that is not UTF-8: \udcff"
    (store / edited / "zarr.json").write_text(json.dumps(group))
    cut(store / degraded / "time/zarr.json")
    states = {run["run"]: run["state"] for run in analyse("verify", "--json").json["runs"]}
    assert states == {edited: "unverifiable", degraded: "degraded"}
    assert analyse("check", "demo").status == 0
