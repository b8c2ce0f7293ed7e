"""A real Grid Engine with its stock resources, in a network of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from orchestrator.cluster.batch_system import RefusedError
from orchestrator.cluster.queued import batch_system
from orchestrator.cluster.scripts import JobSpec
from orchestrator.planning.cluster_settings import JobSettings
from tests.orchestrator.cluster.sites import output_of
from tests.support import REPOSITORY, requires_tool, rows_of, wait_for

PROGRAMS = Path("/usr/lib/gridengine")
QUICK = ("measure=quick", "measure.evidence=false", "cluster.host=127.0.0.1")


@pytest.fixture(scope="module")
def daemons(tmp_path_factory):
    """Its folder, and the words that run a command in its network."""
    requires_tool("ip", "unshare", "nsenter", PROGRAMS / "sge_execd")
    root = tmp_path_factory.mktemp("sge")
    command = [REPOSITORY / ".ci/gridengine-local", "run", root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout.readline() == "ready\n"
        yield root, ["nsenter", f"--target={server.pid}", "--net"]


@pytest.fixture
def inside(daemons, project, monkeypatch):
    root, enter = daemons
    for name in ("qsub", "qstat", "qdel", "qconf"):
        project.write(f"bin/{name}", f'#!/bin/sh\nexec {" ".join(enter)} {PROGRAMS / name} "$@"\n').chmod(
            0o755
        )
    for name, value in {"SGE_ROOT": root, "SGE_QMASTER_PORT": 6444, "SGE_EXECD_PORT": 6445}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("PATH", str(project.folder / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY), prepend=os.pathsep)
    yield enter
    wait_for(lambda: not output_of("qstat"), 30)


def orchestrate(project, inside, *settings):
    prologue = f"cluster.prologue='export XDG_CACHE_HOME={os.environ['XDG_CACHE_HOME']}'"
    command = [*inside, sys.executable, "-m", "orchestrator", *project.arguments(*QUICK, prologue, *settings)]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=200)


def test_the_default_job_runs_a_sweep_and_one_that_fits_no_node_is_given_up(project, inside):
    pools = {"cpu": {}, "wide": {"cores": 64, "memory": "1GB"}}
    project.write("conf/cluster/site.yaml", {"kind": "sge", "pools": pools})
    project.sweep(kernel=project.triad(), size=8, flags=["-O1", "-O2"])
    done = orchestrate(project, inside, "cluster=site")
    assert done.returncode == 0, done.stdout
    rows = rows_of(project.runs()[0]).set_index("device")
    assert rows.status["cpu"].tolist() == ["ok", "ok"]
    assert rows.status["wide"].tolist() == ["skipped", "skipped"]
    assert "fits no queue" in rows.message["wide"].iloc[0] and "Lower `cores`" in rows.message["wide"].iloc[0]
    assert done.stdout.count("The pool cpu: This Grid Engine has no exclusive resource") == 1


def test_a_submitted_allocation_without_control_slaves_uses_its_first_node(project, inside):
    # A second name of this machine stands for another node, which then refuses qrsh as a real one would.
    hosts = (
        f"(cat $PE_HOSTFILE; echo localhost 1) >{project.folder}/hosts; PE_HOSTFILE={project.folder}/hosts"
    )
    submit = {"kind": "sge", "directives": "-pe loose 2", "prologue": hosts, "memory": "10MB", "wait": True}
    project.write("conf/submit/site.yaml", submit)
    project.sweep(kernel=project.triad(), size=8)
    done = orchestrate(project, inside, "submit=site", "cluster=allocation")
    assert done.returncode == 0, done.stdout
    assert rows_of(project.runs()[0]).status.tolist() == ["ok"]
    assert "control_slaves TRUE" in done.stdout


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (JobSettings(gres="gpu:1"), "Set `gres`"),
        (JobSettings(directives=("-pe mpi 2",)), "qconf -spl"),
        (JobSettings(constraint="arch=vax"), "offers only hl:arch"),
    ],
)
def test_a_refusal_names_its_cure(project, inside, settings, words):
    system, job = batch_system("sge"), JobSpec("w", project.folder, settings)
    job.write_script(system.script(job, ["true"]))
    with pytest.raises(RefusedError, match=words) as refusal:
        system.submit(job)
    assert not refusal.value.is_transient


def test_a_job_that_asks_for_a_reported_resource_is_queued_watched_and_cancelled(project, inside):
    settings = JobSettings(cores=2, directives=("-h", "-l virtual_free=1M"))
    system, job = batch_system("sge"), JobSpec("w", project.folder, settings)
    job.write_script(system.script(job, ["true"]))
    job_id = system.submit(job)
    assert system.states([job_id]) == {job_id: ("pending", "hqw")}
    system.cancel([job_id])
    assert not system.states([job_id])


def test_a_sites_own_exclusive_resource_is_used(project, inside):
    stock = project.write("stock", output_of("qconf", "-sc"))
    output_of("qconf", "-Mc", project.write("more", f"{stock.read_text()}whole w BOOL EXCL YES YES 0 0\n"))
    system, settings = batch_system("sge"), JobSettings(exclusive=True)
    script, caveats = (
        system.script(JobSpec("w", project.folder, settings), ["true"]),
        system.caveats(settings),
    )
    output_of("qconf", "-Mc", stock)
    assert "#$ -l whole=true\n" in script
    assert not caveats
