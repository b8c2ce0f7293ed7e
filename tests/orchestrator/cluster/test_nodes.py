"""MPI programs over the nodes of a real Slurm. Those nodes share this machine, and talk over loopback."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from orchestrator.devices.cpu.cpus import allowed_cores
from orchestrator.model.nodes import Device
from tests.orchestrator.cluster.sites import finish, has_ended, output_of
from tests.support import requires_tool, rows_of, wait_for

POOL = ("cluster=slurm", "cluster.host=127.0.0.1", "cluster.queue=cpu", "cluster.jobs=8")
ONCE = ("measure=quick", "measure.evidence=false", "measure.samples=1")
# Each rank logs what it finds. Then the last one does as FAULT says, while the others wait for it.
WITNESS_C = r"""
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static const char *or_none(const char *text) { return text ? text : "-"; }
int main(int count, char **words) {
    int rank, ranks;
    char folder[4096];
    cpu_set_t cores;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (access("input", R_OK) || access("prepared", R_OK)) return 9;
    sched_getaffinity(0, sizeof cores, &cores);
    FILE *log = fopen(words[1], "a");
    fprintf(log, "%s %d %d %s %s %s %s %d\n", words[2], rank, getpid(), or_none(getenv("SLURMD_NODENAME")),
            getcwd(folder, sizeof folder), getenv("OMP_NUM_THREADS"), or_none(getenv("CHOICE")),
            CPU_COUNT(&cores));
    fclose(log);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == ranks - 1) {
        if (!strcmp(words[2], "dies")) abort();
        while (!strcmp(words[2], "held") && access(words[3], F_OK)) usleep(20000);
    }
    return MPI_Finalize();
}"""


@pytest.fixture
def loopback_mpi(mpi, monkeypatch):
    """Open MPI leaves loopback out by default, and its shared memory assumes one node on each host."""
    settings = {"btl": "self,tcp", "pml": "ob1", "btl_tcp_if_include": "lo", "oob_tcp_if_include": "lo"}
    for name, value in {**settings, "if_base_do_not_resolve": "1"}.items():
        monkeypatch.setenv(f"OMPI_MCA_{name}", value)


def own_disks(project):
    """Settings that give each worker a scratch folder and a build cache that no other sees. Only root can."""
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True, check=False).returncode:
        return []
    disk = project.write("disk/mount point", "").parent
    steps = f'mount -t tmpfs none {disk} && TMPDIR={disk} XDG_CACHE_HOME={disk} exec "$0" "$@"'
    python = project.write(
        "python", f"#!/bin/sh\nexec unshare --mount sh -c '{steps}' {sys.executable} \"$@\"\n"
    )
    python.chmod(0o755)
    return [f"cluster.python={python}"]


def witness(project):
    log, builds = project.write("log", ""), project.write("builds", "")
    variant = {
        "build": [["mpicc", "main.c", "-o", "witness"], ["sh", "-c", 'echo >>"$0"', str(builds)]],
        "prepare": ["touch", "prepared"],
        "run": ["{launcher}", "witness", str(log), "{FAULT}", str(project.folder / "go")],
    }
    manifest = {"params": {"FAULT": {"default": "none", "macro": False}}, "variants": {"mpi": variant}}
    return project.kernel("k", manifest, {"main.c": WITNESS_C, "input": ""})


def logged(fault):
    """The rank, pid, node, folder, threads, variable and core count of each rank that has started."""
    lines = (line.split() for line in Path("log").read_text().splitlines())
    return [words[1:] for words in lines if words[0] == fault]


def witnesses(project):
    found = psutil.process_iter(["cmdline"])
    return [process for process in found if str(project.folder / "log") in (process.info["cmdline"] or ())]


def test_halo_runs_on_one_and_two_nodes_paired_and_more_are_skipped(project, slurm, loopback_mpi):
    project.sweep(kernel="halo", size=64, flags="-O2", nodes=[1, 2, 3], baseline={"nodes": 1})
    status, output = finish(project.start(*POOL, *ONCE, "measure.parallel=true", *own_disks(project)))
    rows = rows_of(project.runs()[0]).set_index("node_count")
    assert (status, rows.status.to_dict()) == (0, {1: "ok", 2: "ok", 3: "skipped"}), output
    assert rows.message[3] == "it needs 3 nodes, but the site has 2 that fit the pool cpu"
    assert sorted(rows.node_list[2].split(",")) == ["cpu1", "cpu2"]
    assert rows.node_list[2].startswith(rows.node_list[1]) and rows.baseline_id[2] == rows.point_id[1]
    assert rows.ratio[2] > 0 and rows.checked_against[2] == "expect"
    assert "share one machine" in rows.message[2]
    assert 0 < rows.compute_share[2] < 1, rows.message[2]  # The probe has reached the second node.


def test_a_rank_costs_its_point_and_a_lost_node_repeats_it(project, slurm, loopback_mpi):
    axes = {"nodes": 2, "ranks": 3, "threads": 2, "env": {"CHOICE": "a"}}
    project.sweep(kernel=witness(project), params={"FAULT": ["held", "dies", "none"]}, **axes)
    driver = project.start(*POOL, *ONCE)
    wait_for(lambda: len(logged("held")) == 3)
    ranks = {rank: words for rank, *words in logged("held")}
    pids, nodes, folders, threads, choices, _ = zip(*(ranks[rank] for rank in "012"), strict=True)
    assert nodes[0] == nodes[1] != nodes[2] and folders[0] == folders[1] != folders[2]
    assert (threads, choices) == (("2",) * 3, ("a",) * 3)
    output_of("scancel", psutil.Process(int(pids[2])).environ()["SLURM_JOB_ID"])
    wait_for(lambda: all(has_ended(int(pid)) for pid in pids))
    project.write("go", "")
    _, output = finish(driver)
    rows = rows_of(project.runs()[0]).set_index("param_FAULT")
    assert rows.status.to_dict() == {"held": "ok", "dies": "crashed", "none": "ok"}, output
    assert "Lost the worker" in output and len(logged("held")) == 6
    assert Path("builds").read_text() == "\n"
    assert not witnesses(project)


def test_srun_starts_ranks_in_a_submitted_job_and_those_that_hang_are_ended(project, slurm):
    script = 'echo $SLURM_PROCID $SLURMD_NODENAME $$ $(cat input) >>"$0"; exec sleep $((SLURM_PROCID * $1))'
    variant = {"run": ["{launcher}", "sh", "-c", script, str(project.write("log", "")), "{size - 1}"]}
    kernel = project.kernel("k", {"variants": {"app": variant}}, {"input": "here"})
    project.sweep(kernel=kernel, size=[1, 1000], nodes=2, ranks=3)
    job = ("submit=slurm", "submit.nodes=2", "submit.queue=cpu", "submit.wait=true", "cluster=allocation")
    driver = project.start(
        *job, "cluster.host=127.0.0.1", "cluster.launcher=srun", "measure.timeout=5", *ONCE
    )
    _, output = finish(driver)
    rows = rows_of(project.runs()[0]).set_index("size")
    assert rows.status.to_dict() == {1: "ok", 1000: "timeout"}, output
    first, second = rows.node_list[1].split(",")
    lines = [line.split() for line in Path("log").read_text().splitlines()]
    assert {(rank, node, text) for rank, node, _, text in lines[:3]} == {
        ("0", first, "here"),
        ("1", first, "here"),
        ("2", second, "here"),
    }
    assert len(lines) == 6 and all(has_ended(int(pid)) for _, _, pid, _ in lines)


def test_on_this_machine_ranks_get_cores_of_their_own(project, mpi):
    project.sweep(kernel=witness(project), nodes=[1, 2], ranks=2)
    rows = project.run("measure.samples=1").by("node_count")
    assert rows.status.to_dict() == {1: "ok", 2: "skipped"}
    assert "cluster=local has only this one" in rows.message[2]
    assert [words[-1] for words in logged("none")] == ["1", "1"]
    assert rows.oversubscribed[1] == (len(allowed_cores()) < 2) and rows.node_list[1] == rows.node[1]


def test_each_rank_gets_a_gpu_of_its_own(project, monkeypatch):
    """The cards are made up, and the site's launcher is a script that starts its ranks one by one."""
    cards = tuple(Device("Fake", f"GPU-{n}", f"GPU-{n}", "9.0", target="sm_90") for n in range(2))
    monkeypatch.setattr("orchestrator.devices.nvidia.discovery.find_gpus", lambda: (cards, ""))
    monkeypatch.setattr("orchestrator.devices.nvidia.extras.misfit", lambda device: "")
    loop = '#!/bin/sh\nn=$1; shift\nwhile [ $n -gt 0 ]; do n=$((n - 1)); PMI_RANK=$n "$@" || exit; done\n'
    project.write("launch", loop).chmod(0o755)
    script = 'echo $PMI_RANK $CUDA_VISIBLE_DEVICES $OMP_NUM_THREADS >>"$0"'
    variant = {"device": "gpu", "run": ["{launcher}", "sh", "-c", script, str(project.write("log", ""))]}
    project.sweep(kernel=project.kernel("k", {"variants": {"app": variant}}, {}), ranks=[2, 3], threads=3)
    rows = project.run("measure.samples=1", f"cluster.launcher='{project.folder}/launch {{ranks}}'").by(
        "ranks"
    )
    assert rows.status.to_dict() == {2: "ok", 3: "skipped"}, list(rows.message)
    assert "has 2 for 3 ranks" in rows.message[3]
    assert Path("log").read_text().splitlines() == ["1 GPU-1 3", "0 GPU-0 3"]


@pytest.mark.gpu
def test_a_rank_under_mpirun_computes_on_a_real_card(project):
    requires_tool("mpirun")
    script = "import cupy; print('sum', cupy.arange(5).sum(), 'on', cupy.cuda.runtime.getDeviceCount())"
    variant = {
        "device": "gpu",
        "run": ["{launcher}", sys.executable, "-c", script],
        "expect": "^sum 10 on 1$",
    }
    project.sweep(kernel=project.kernel("k", {"variants": {"app": variant}}, {}), ranks=[1, 64])
    rows = project.run("measure.samples=1").by("ranks")
    assert rows.status.to_dict() == {1: "ok", 64: "skipped"}, list(rows.message)
    assert rows.device_kind[1] == "gpu"


@pytest.mark.parametrize(
    ("launcher", "status", "message"),
    [
        ("env NUMBER={ranks}", "crashed", "on the wrong node, or gave it no number"),
        ("env", "skipped", "must give all its words"),
        ("no-such-launcher", "skipped", "set cluster.launcher"),
    ],
)
def test_a_launcher_that_cannot_place_ranks_gives_no_time(project, launcher, status, message):
    project.sweep(kernel=project.kernel("k", {"variants": {"app": {"run": ["{launcher}", "true"]}}}, {}))
    (row,) = project.run(f"cluster.launcher='{launcher}'").rows.itertuples()
    assert row.status == status and message in row.message
