"""Workers on hosts of their own: each has a private network, and cannot see the user's folder."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil

from tests.orchestrator.cluster.sites import HELD_SIZE, finish, output_of, read_until
from tests.support import REPOSITORY, requires_tool, rows_of, wait_for

SCHEDULER = "tcp://10.77.0.1:8786"
DASK = (sys.executable, "-m", "dask")


class Host:
    """New network and mount namespaces, which end with their processes."""

    def __init__(self, stack, name):
        self._stack, self._name = stack, name
        holder = self._popen(["unshare", "--net", "--mount", "sleep", "600"])
        wait_for(lambda: psutil.Process(holder.pid).name() == "sleep")
        self.pid = holder.pid
        self.run("ip link set lo up")

    def run(self, command):
        return output_of("nsenter", "-t", str(self.pid), "-n", "-m", *command.split())

    def start(self, *command, folder="/", **options):
        return self._popen(
            ["nsenter", "-t", str(self.pid), "-n", "-m", f"--wd={folder}", *command], **options
        )

    def _popen(self, command, **options):
        env = {
            "PYTHONPATH": str(REPOSITORY),
            "SLURMD_NODENAME": self._name,
            "DASK_DISTRIBUTED__COMM__TIMEOUTS__TCP": "11s",
        }
        process = subprocess.Popen(command, env={**os.environ, **env}, text=True, **options)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


def test_a_sweep_survives_a_cut_link(project, gate):
    requires_tool("ip", "unshare", "nsenter")
    sizes = [8, *range(HELD_SIZE, HELD_SIZE + 6)]
    project.sweep(kernel=project.triad({"plain": gate.source}), size=sizes)
    with ExitStack() as stack:
        head, nodes = Host(stack, "head"), {n: Host(stack, f"node{n}") for n in (1, 2)}
        head.run("ip address add 10.77.0.1/32 dev lo")
        head.start(*DASK, "scheduler", "--host", "10.77.0.1", "--no-dashboard")
        workers = {}
        for n, node in nodes.items():
            head.run(f"ip link add link{n} type veth peer name eth0 netns {node.pid}")
            head.run(f"ip address add 10.77.{n}.1/24 dev link{n}")
            head.run(f"ip link set link{n} up")
            node.run(f"ip address add 10.77.{n}.2/24 dev eth0")
            node.run("ip link set eth0 up")
            node.run(f"ip route add 10.77.0.1 via 10.77.{n}.1")
            node.run(f"mount -t tmpfs hidden {project.folder}")
            assert not node.run(f"ls -A {project.folder}")
            options = ("--nthreads", "4", "--memory-limit", "0", "--no-nanny", "--no-dashboard")
            workers[node.start(*DASK, "worker", SCHEDULER, "--host", f"10.77.{n}.2", *options).pid] = n
        settings = project.arguments("cluster=existing", f"cluster.address={SCHEDULER}", "measure=quick")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        driver = head.start(sys.executable, "-m", "orchestrator", *settings, folder=Path.cwd(), **pipes)
        kernel, _ = gate.visit()
        cut = next(
            workers[parent.pid] for parent in psutil.Process(kernel).parents() if parent.pid in workers
        )
        head.run(f"ip link set link{cut} down")
        gate.open()
        read_until(driver, f"Lost the worker on node{cut}")
        status, output = finish(driver)
    rows = rows_of(project.runs()[0]).set_index("size")
    assert status == 0, output
    assert sorted(rows.status.items()) == [(size, "ok") for size in sizes]
    assert rows.node[HELD_SIZE] == f"node{3 - cut}"
