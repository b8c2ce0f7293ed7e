"""A fault of ours is reported as ours, and logged with the run."""

import json
import warnings

import pytest
import xarray as xr

from analysis.__main__ import COMMANDS
from analysis.__main__ import main as analyse
from orchestrator.cluster import tasks
from orchestrator.driver import run as driver
from orchestrator.driver.log import RunLog
from orchestrator.driver.session import Session
from orchestrator.processes.output import quoted
from orchestrator.processes.service import Service
from tests.support import TRIAD_C

SECRET = "correct-horse"


def break_worker(monkeypatch, is_hit):
    real = tasks.run_batch

    def run_batch(context, task):
        return {}[SECRET] if is_hit(task.batch) else real(context, task)

    monkeypatch.setattr(tasks, "run_batch", run_batch)


def faults_of(outcome):
    return [entry["text"] for entry in outcome.dataset.attrs.get("log", ()) if entry["is_fault"]]


def test_a_fault_on_a_worker_costs_only_its_point_and_every_command_copes(project, monkeypatch, capsys):
    monkeypatch.setenv("SITE_TOKEN", SECRET)
    project.sweep(kernel=project.triad(), size=8, flags=["-O2", "-O1", "-O0"])
    with monkeypatch.context() as broken:
        break_worker(broken, lambda batch: any(point.flags == "-O1" for point in batch.points))
        outcome = project.run()
    assert outcome.status == 1
    assert outcome.by("flags").status.to_dict() == {"-O2": "ok", "-O1": "internal_error", "-O0": "ok"}
    assert "crashed" not in outcome.output and "analysis log" in outcome.stdout
    (trace,) = faults_of(outcome)
    assert "in measure_batch" in trace and trace.endswith("KeyError: '$SITE_TOKEN'")
    assert SECRET not in json.dumps(outcome.dataset.attrs) + "".join(outcome.rows.message)
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert xr.open_zarr(outcome.run, consolidated=False).sizes["point"] == 3

    store = [str(project.store), "mine"]
    options = {"report": ["-o", "r.html"], "plot": ["-o", "plots"], "export": ["-o", "out.csv"]}
    for command in COMMANDS.keys() - {"import", "fit"}:
        assert analyse([command, *store, *options.get(command, ())]) == 0, command
    assert trace in capsys.readouterr().out
    assert analyse(["import", str(project.store), "copy", "out.csv"]) == 0
    assert analyse(["export", *store, "-o", "t4.json"]) == 0
    assert len(json.loads((project.folder / "t4.json").read_text())["results"]) == 2

    mended = project.run()
    assert (mended.status, faults_of(mended)) == (0, [])
    assert "1 measured, 2 reused" in mended.stdout


def test_a_fault_in_a_child_is_ours(project, monkeypatch):
    real = Service.call
    monkeypatch.setattr(
        Service, "call", lambda self, method, *_, timeout: real(self, method, timeout=timeout)
    )
    outcome = project.sweep(kernel=project.triad(), size=8).run()
    assert (outcome.status, list(outcome.rows.status)) == (1, ["internal_error"])
    (trace,) = faults_of(outcome)
    assert "in serve" in trace and "TypeError" in trace and trace in outcome.stderr


def test_mistakes_that_leave_no_frame_of_the_users_are_still_the_users(project):
    sources = {
        "builtin": "def triad(a, b, c): ...\nfrom math import sqrt as triad\n",
        "not_callable": "def triad(a, b, c): ...\ntriad = 3\n",
        "deleted": "def triad(a, b, c): ...\ndel triad\n",
    }
    variants = {name: {"source": f"{name}.py", "entry": "triad"} for name in sources}
    kernels = [
        project.triad(variants, {f"{name}.py": text for name, text in sources.items()}),
        project.triad(
            files={"reference.py": "def triad(b):\n    return {'a': ['x'] * len(b)}\n"}, name="text"
        ),
    ]
    outcome = project.sweep(kernel=kernels, size=8).run()
    assert (list(outcome.rows.status), faults_of(outcome)) == (["crashed"] * 4, [])


@pytest.mark.parametrize(("step", "state"), [("measure", "failed"), ("summary", "finished")])
def test_a_fault_in_the_driver_is_logged_and_the_rows_are_kept(project, monkeypatch, step, state):
    real = Session.measure
    if step == "measure":
        monkeypatch.setattr(Session, "measure", lambda *arguments: real(*arguments)[7])
    else:
        monkeypatch.setattr(driver, "print_summary", lambda *_: [][7])
    outcome = project.sweep(kernel=project.triad(), size=8).run()
    assert (outcome.status, outcome.dataset.attrs["state"], list(outcome.rows.status)) == (1, state, ["ok"])
    assert "in the driver" in faults_of(outcome)[0] and "IndexError" in faults_of(outcome)[0]
    assert "a fault in kernel-orchestrator itself" in outcome.stderr and str(outcome.run) in outcome.stderr


def test_a_fault_in_a_trial_names_no_winner_and_no_guilty_flag(project, monkeypatch):
    source = TRIAD_C.replace("3 * c", "(3 + OFF) * c")
    project.sweep(kernel=project.triad({"plain": source}), size=8, flags=["-DOFF=0", "-g -O1 -DOFF=1"])
    break_worker(monkeypatch, lambda batch: batch.is_trial)
    outcome = project.run("search=random", "blame=true")
    attributes = outcome.dataset.attrs
    assert (outcome.status, attributes["search"]["problems"][0]["winner"]) == (1, None)
    assert "stopped the final" in outcome.stdout and "stopped the search" in outcome.stdout
    assert "blame" not in attributes and faults_of(outcome)


def test_the_log_is_bounded_and_holds_no_secrets(project):
    project.write(
        "conf/cluster/site.yaml", {"kind": "slurm", "prologue": ["export API_KEY='s3cr3t' && login ada"]}
    )
    config = project.sweep(kernel=project.triad(), size=8).plan("cluster=site").config
    entries = []
    log = RunLog(entries, config)
    log.add_notice("Job 7 ended.\n" + quoted("+ unlock vault\n\nby ada"))
    log.add_notice("refused: export API_KEY='s3cr3t' && login ada, s3cr3t \udc80")
    assert [entry.text for entry in entries] == ["Job 7 ended.", "refused: $PROLOGUE, $API_KEY \\udc80"]
    for number in range(3000):
        log.add_notice(f"Lost the worker on node{number}")
    for number in range(20):
        log.add_fault(f"Traceback {number}" + "x" * 100_000 + "KeyError")
    log.add_notice("error: the end", is_last=True)
    assert sum(len(entry.text) for entry in entries) < 256_000
    assert next(entry for entry in entries if entry.is_fault).text.endswith("KeyError")
    assert sum("The log is full" in entry.text for entry in entries) == 2
    assert entries[-1].text == "error: the end"
