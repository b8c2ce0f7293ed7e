import json
import os
import re
import shutil
import signal
import socket
import ssl
from pathlib import Path

import psutil
import pytest

from orchestrator.cluster import losses, pool
from orchestrator.cluster.queued import batch_system
from orchestrator.cluster.scripts import JobSpec
from orchestrator.devices.nvidia.discovery import find_gpus
from orchestrator.planning.cluster_settings import JobSettings
from tests.orchestrator.cluster.sites import (
    HELD_SIZE,
    finish,
    output_of,
    processes_in,
    queued_jobs,
    read_until,
)
from tests.support import TRIAD_C, rows_of, wait_for

pytestmark = pytest.mark.usefixtures("slurm")
SLURM = ("cluster=slurm", "cluster.host=127.0.0.1")
QUICK = ("measure=quick", "measure.evidence=false")


@pytest.fixture
def short_back_off(monkeypatch):
    monkeypatch.setattr(pool, "_LONGEST_BACK_OFF_SECONDS", 0.1)


def connected_workers(project):
    return sum("Connected" in log.read_text() for log in project.folder.glob("orchestrator-jobs/*/*.log"))


def assert_closed_to_others(project, driver):
    (credentials,) = project.folder.glob("orchestrator-jobs/*/credentials.pem")
    assert (credentials.stat().st_mode & 0o777, credentials.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    secret, processes = credentials.read_text().splitlines()[2], processes_in(project.folder)
    others = [path for path in project.folder.rglob("*") if path.suffix in (".sh", ".log", ".json")]
    assert not any(secret in path.read_text() for path in others)
    assert not any(secret in " ".join(process.info["cmdline"]) for process in processes)
    workers = [p for p in processes if "orchestrator.cluster.worker" in p.info["cmdline"]]
    sockets = [s for p in (psutil.Process(driver.pid), *workers) for s in p.net_connections()]
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
    port = int(workers[0].info["cmdline"][4])
    with socket.create_connection(("127.0.0.1", port)) as plain, pytest.raises(ssl.SSLCertVerificationError):
        ssl.create_default_context().wrap_socket(plain, server_hostname="dask-internal")


def test_two_nodes_finish_a_sweep_although_a_job_is_cancelled_in_mid_batch(project, gate):
    sizes = [8, *range(HELD_SIZE, HELD_SIZE + 12)]
    # With only one batch left, the job would rightly not be replaced.
    kernel = project.triad({"plain": gate.source_holding_larger_sizes})
    project.sweep(kernel=kernel, size=sizes, flags=["-O1", "-O2"])
    shape = ("cluster.jobs=2", "cluster.cores=1", "cluster.memory=1GB", "cluster.queue=cpu")
    driver = project.start(*SLURM, *QUICK, *shape)
    _, job = gate.visit()
    wait_for(lambda: connected_workers(project) == 2)
    assert queued_jobs("%C") == ["2", "2"]  # whole nodes
    assert_closed_to_others(project, driver)
    output_of("scancel", job)
    assert gate.visit(2)[1] != job
    wait_for(lambda: connected_workers(project) == 3)
    read_until(driver, "Lost the worker")
    wait_for(lambda: "starting" not in (line := driver.stdout.readline()) and "pending" not in line)
    gate.open()
    status, output = finish(driver)
    rows = rows_of(project.runs()[0])
    assert status == 0, output
    assert sorted(rows["size"]) == sorted(sizes * 2)
    assert set(rows.status) == {"ok"}
    assert set(rows.node) == {"cpu1", "cpu2"}
    nodes = json.loads((project.runs()[0] / "zarr.json").read_text())["attributes"]["nodes"]
    assert nodes["cpu1"]["cores"] == len(os.sched_getaffinity(0))


def test_each_class_has_its_own_pool_which_is_released_when_its_work_is_done(project, short_back_off):
    pools = {
        "alpha": {"queue": "cpu", "constraint": "alpha", "prologue": "export OMP_SCHEDULE=guided"},
        # It can start only when alpha has given its node back.
        "later": {"queue": "cpu", "directives": ["#SBATCH --nodelist=cpu1"]},
        "host": {"queue": "gpu", "exclusive": False},
        "a100": {"queue": "gpu", "gres": "gpu:1", "exclusive": False},
        "epyc": {"constraint": "zen9"},
    }
    project.write("conf/cluster/site.yaml", {"kind": "slurm", "host": "127.0.0.1", "pools": pools})
    on_gpu = {"source": "gpu.py", "entry": "triad", "device": "gpu"}
    source = "def triad(a, b, c, n):\n    a[:] = b + 3 * c\n"
    project.sweep(kernel=project.triad({"plain": TRIAD_C, "cupy": on_gpu}, {"gpu.py": source}), size=8)
    outcome = project.run("cluster=site")
    rows = outcome.by("device")
    assert outcome.status == 0, outcome.output
    assert rows.node[["alpha", "later", "host"]].tolist() == ["cpu1", "cpu1", "gpu1"]
    assert rows.status["epyc"] == "skipped"
    assert "Invalid feature" in rows.message["epyc"]
    assert "Invalid feature" in str(outcome.dataset.attrs["log"])
    if not find_gpus()[0]:
        assert rows.status["a100"] == "skipped"
        assert "on gpu1, no GPU" in rows.message["a100"]


@pytest.mark.parametrize(
    ("settings", "event"),
    [
        (["cluster.prologue='echo no such module; false'"], "ended before its worker connected"),
        (
            ["cluster.prologue='echo no such module; sleep 600'", "cluster.connect_timeout=1"],
            "has not connected",
        ),
    ],
)
def test_jobs_whose_workers_never_connect_are_explained(project, short_back_off, settings, event):
    outcome = project.sweep(kernel=project.triad(), size=8).run(*SLURM, *settings)
    assert outcome.status == 1
    assert re.search(rf"error: Job \d+ of the pool cpu .*{event}", outcome.stderr), outcome.stderr
    assert "Likely cause: the prologue" in outcome.stderr
    script, log = (Path(re.findall(f"  {name}: (.*)", outcome.stderr)[0]) for name in ("Script", "Log"))
    assert "#SBATCH --exclusive" in script.read_text()
    assert log.read_text().startswith("no such module")
    assert (outcome.dataset.attrs["state"], len(outcome.rows)) == ("failed", 0)
    logged = outcome.dataset.attrs["log"][-1]["text"]
    assert event in logged and "no such module" in outcome.stderr and "no such module" not in logged


def test_a_pending_job_is_no_failure_and_ctrl_c_cancels_it(project):
    project.sweep(kernel=project.triad(), size=8)
    driver = project.start(*SLURM, "cluster.directives=--hold", "cluster.connect_timeout=0.001")
    read_until(driver, "1 cpu job pending (JobHeldUser)")
    driver.send_signal(signal.SIGINT)
    assert finish(driver)[0] == 130


def test_the_sites_variables_fill_in_what_a_pool_leaves_open_and_override_nothing(project, monkeypatch):
    site = {"PARTITION": "gpu", "TIMELIMIT": "7", "MEM_PER_CPU": "9", "GRES": "gpu:1", "ARRAY_INX": "1-2"}
    for name, value in {**site, "ACCOUNT": "site", "CONSTRAINT": "gpu", "WAIT": "1"}.items():
        monkeypatch.setenv(f"SBATCH_{name}", value)
    system = batch_system("slurm")
    settings = JobSettings("cpu", walltime="20m", memory="1GB", directives=("--hold -Calpha",))
    job = JobSpec("w", project.folder, settings)
    job.write_script(system.script(job, ["true"]))
    job_id = system.submit(job)
    seen = queued_jobs("%i %P %l %m %f %a")
    is_without_gpu = "gpu" not in queued_jobs("%b")[0]
    system.cancel([job_id])
    assert seen == [f"{job_id} cpu 20:00 1G alpha site"]
    assert is_without_gpu


def test_a_submit_limit_is_waited_out(project, short_back_off, monkeypatch):
    refusals = project.write("refusals", "")
    wrapper = f"""#!/bin/sh
        [ $(wc -l < {refusals}) -ge 4 ] && exec {shutil.which("sbatch")} "$@"
        echo >> {refusals}
        echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2
        exit 1
    """
    project.write("bin/sbatch", wrapper).chmod(0o755)
    monkeypatch.setenv("PATH", str(project.folder / "bin"), prepend=":")
    outcome = project.sweep(kernel=project.triad(), size=8).run(*SLURM)
    assert outcome.rows.status.tolist() == ["ok"]
    assert outcome.stderr.count("will be submitted again: sbatch: error: QOSMaxSubmit") == 1
    assert not (project.folder / "orchestrator-jobs").exists()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["cluster.queue=mian"], "invalid partition specified: mian"),
        (["cluster.queue=cpu", "cluster.walltime=3h", "cluster.connect_timeout=0.5"], "PartitionTimeLimit"),
        (["store=/proc/results.zarr", "cluster.directives=--hold"], "Cannot write to the store"),
    ],
)
def test_a_job_that_can_never_run_ends_the_wait(project, short_back_off, settings, cause):
    outcome = project.sweep(kernel=project.triad(), size=8).run(*SLURM, *settings)
    assert outcome.status == 1
    assert cause in outcome.stderr.partition("error: ")[2]


def test_a_batch_that_outlasts_every_job_is_given_up_without_blame(project, monkeypatch):
    monkeypatch.setattr(losses, "_LOSSES_OF_NEW_WORKERS", 2)
    expiring = TRIAD_C.replace("{", '{ if (n == 9) { system("scancel $SLURM_JOB_ID"); pause(); }', 1)
    source = f"#include <stdlib.h>\n#include <unistd.h>\n{expiring}"
    outcome = project.sweep(kernel=project.triad({"plain": source}), size=9).run(*SLURM)
    assert outcome.status == 1
    assert "size=9 lost its worker 2 times" in outcome.stderr
    assert "cluster.walltime" in outcome.stderr
    assert "crashed" not in outcome.output
