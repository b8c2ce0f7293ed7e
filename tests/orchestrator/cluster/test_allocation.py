import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.orchestrator.cluster.sites import HELD_SIZE, finish, has_ended, output_of, processes_in, read_until
from tests.support import rows_of, wait_for


def workers_of(project):
    processes = processes_in(project.folder)
    return [p for p in processes if p.info["cmdline"][1:3] == ["-m", "orchestrator.cluster.worker"]]


def test_each_node_gets_one_worker_that_is_restarted_and_ends_with_ctrl_c(project, slurm, gate):
    project.sweep(kernel=project.triad({"plain": gate.source}), size=[8, HELD_SIZE])
    settings = project.arguments("cluster=allocation", "cluster.host=127.0.0.1", "measure=quick")
    # The allocation outlives the driver, so whatever is left is the driver's fault.
    script = ["sh", "-c", '"$@"; echo "status $?"; read line', "sh", sys.executable, "-m", "orchestrator"]
    shape = ["--nodes=2", "--ntasks-per-node=2", "--partition=cpu"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["salloc", *shape, *script, *settings], text=True, **pipes) as salloc:
        kernel, _ = gate.visit()
        wait_for(lambda: len(output_of("squeue", "--steps", "--noheader").splitlines()) == 2)
        workers = wait_for(lambda: len(found := workers_of(project)) == 2 and found)
        assert {worker.environ()["SLURMD_NODENAME"] for worker in workers} == {"cpu1", "cpu2"}
        assert {worker.environ()["SLURM_CPUS_PER_TASK"] for worker in workers} == {"2"}
        next(parent for parent in psutil.Process(kernel).parents() if parent in workers).kill()
        wait_for(lambda: len(found := workers_of(project)) == 2 and set(found) != set(workers))
        kernel, _ = gate.visit(2)
        (driver,) = psutil.Process(salloc.pid).children()[0].children()
        os.kill(driver.pid, signal.SIGINT)
        output = read_until(salloc, "status")
        wait_for(lambda: has_ended(kernel) and not workers_of(project), 20)
        finish(salloc)
    assert output.endswith("status 130\n"), output
    assert set(rows_of(project.runs()[0]).status) <= {"ok"}


_GPUS_OF_EACH_LAUNCHER = """
import subprocess
from orchestrator.cluster.queued import enclosing_system
system = enclosing_system()
for words in system.launchers().values():
    subprocess.run([*words, "sh", "-c", "echo $CUDA_VISIBLE_DEVICES"], env=system.environment())
"""


@pytest.mark.parametrize(
    ("shape", "gpus"),
    [
        ("--gpus=4", ["0,1", "0,1"]),
        ("--gpus=3", ["0", "0,1"]),
        ("--ntasks-per-node=2 --gpus-per-task=1", ["0,1", "0,1"]),
        ("--exclusive --gres=gpu:1", ["0,1", "0,1"]),
    ],
)
def test_each_worker_gets_every_gpu_that_the_job_has_on_its_node(slurm, shape, gpus):
    printed = output_of("salloc", "--nodes=2", *shape.split(), sys.executable, "-c", _GPUS_OF_EACH_LAUNCHER)
    assert sorted(printed.split()) == gpus


def test_outside_a_job_it_is_a_mistake(project):
    outcome = project.sweep(kernel=project.triad(), size=8).run("cluster=allocation")
    assert outcome.status == 2
    assert "inside a batch job" in outcome.stderr
