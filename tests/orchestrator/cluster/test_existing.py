import os
import subprocess
import sys

import psutil
import pytest

from orchestrator.cluster.backends import existing
from tests.orchestrator.cluster.sites import HELD_SIZE, finish, free_ports, has_ended, read_until
from tests.support import REPOSITORY, rows_of, wait_for

WITHOUT_THE_PACKAGE = ("--preload", "import sys; sys.modules['orchestrator'] = None")
ANOTHER_VERSION = ("--preload", "import orchestrator; orchestrator.__version__ = '0.0.1'")


class DaskCluster:
    """Started with Dask's own commands. Its scheduler cannot import this package."""

    def __init__(self, folder):
        self._folder, self._processes = folder, []
        port = free_ports()
        self.address = f"tcp://127.0.0.1:{port}"
        self.settings = ("cluster=existing", f"cluster.address={self.address}")
        self.scheduler = self._start("scheduler", "--port", str(port), *WITHOUT_THE_PACKAGE)

    def add_worker(self, *options):
        return self._start("worker", self.address, "--nthreads", "4", "--memory-limit", "0", *options)

    def wait(self, workers):
        log = self._folder / "0.log"
        wait_for(lambda: log.read_text().count("Starting worker compute stream") >= workers)

    def close(self):
        for process in self._processes:
            if process.poll() is None:
                os.killpg(process.pid, 9)
            process.wait()

    def _start(self, *arguments):
        loopback = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
        env = {**os.environ, "PYTHONPATH": str(REPOSITORY), "XDG_CACHE_HOME": str(self._folder)}
        with (self._folder / f"{len(self._processes)}.log").open("w") as log:
            command = [sys.executable, "-m", "dask", *arguments, *loopback]
            self._processes.append(subprocess.Popen(command, env=env, stderr=log, start_new_session=True))
        return self._processes[-1]


@pytest.fixture
def dask_cluster(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(existing, "_STRAGGLER_SECONDS", 0.2)
    cluster = DaskCluster(tmp_path_factory.mktemp("dask"))
    yield cluster
    cluster.close()


def test_unfit_workers_are_named_and_a_class_without_workers_is_skipped(project, dask_cluster):
    project.sweep(kernel=project.triad(), size=8)
    dask_cluster.add_worker("--no-nanny", *ANOTHER_VERSION)
    dask_cluster.add_worker("--no-nanny", *WITHOUT_THE_PACKAGE)
    dask_cluster.wait(2)
    outcome = project.run(*dask_cluster.settings)
    assert outcome.status == 1
    assert "has no usable cpu worker" in outcome.stderr
    dask_cluster.add_worker("--no-nanny", "--resources", "device:epyc=1")
    dask_cluster.wait(3)
    outcome = project.run(*dask_cluster.settings, "cluster.pools={epyc:{kind:cpu},power:{kind:cpu}}")
    assert "it has kernel-orchestrator 0.0.1" in outcome.stderr
    assert "it cannot import kernel-orchestrator" in outcome.stderr
    assert outcome.by("device").status.to_dict() == {"epyc": "ok", "power": "skipped"}
    assert "serves the device class power" in outcome.by("device").message["power"]


def test_either_side_can_be_killed(project, dask_cluster, gate):
    """The nanny brings its worker back at the same address."""
    project.sweep(kernel=project.triad({"plain": gate.source}), size=[8, HELD_SIZE, 32])
    nanny = psutil.Process(dask_cluster.add_worker("--worker-port", str(free_ports())).pid)
    settings = (*dask_cluster.settings, "measure=quick", "measure.evidence=false")
    driver = project.start(*settings)
    kernel, _ = gate.visit()
    worker = next(parent for parent in psutil.Process(kernel).parents() if parent.ppid() == nanny.pid)
    driver.kill()
    finish(driver)
    wait_for(lambda: has_ended(kernel) and all(has_ended(child.pid) for child in worker.children()), 40)

    driver = project.start(*settings)
    kernel, _ = gate.visit(2)
    worker.kill()
    wait_for(lambda: has_ended(kernel))
    gate.open()
    status, output = finish(driver)
    assert status == 0, output
    assert rows_of(project.runs()[-1]).status.tolist() == ["ok"] * 3


def test_losing_the_scheduler_is_one_clear_error(project, dask_cluster):
    dask_cluster.wait(0)
    driver = project.sweep(kernel=project.triad(), size=8).start(
        *dask_cluster.settings, "cluster.connect_timeout=8"
    )
    read_until(driver, "waiting for a cpu worker")
    dask_cluster.scheduler.kill()
    status, output = finish(driver)
    assert status == 1
    assert "error: The Dask scheduler has stopped answering" in output


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "tls://127.0.0.1:{}", "htp://127.0.0.1:{}"])
def test_an_address_that_leads_nowhere_is_named(project, address):
    settings = (
        "cluster=existing",
        f"cluster.address={address.format(free_ports())}",
        "cluster.connect_timeout=0.2",
    )
    outcome = project.sweep(kernel=project.triad(), size=8).run(*settings)
    assert outcome.status == 1
    assert f"Cannot reach a Dask scheduler at {address[:16]}" in outcome.stderr
