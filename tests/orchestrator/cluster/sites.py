"""A real Slurm on loopback, and a kernel that a test can hold in mid-batch."""

import os
import random
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from tests.support import REPOSITORY, requires_tool, unnamed_path, wait_for

HELD_SIZE = 16
_GATED_C = """
#include <stdio.h>
#include <unistd.h>
static const char closed[] = %(closed)s, visited[] = %(visits)s;
void triad(double *a, const double *b, const double *c, int n) {
    if (%(held)s && access(closed, F_OK) == 0) {
        FILE *visits = fopen(visited, "a");
        fprintf(visits, "%%d\\n", getpid());
        fclose(visits);
        while (access(closed, F_OK) == 0) usleep(20000);
    }
    for (int i = 0; i < n; i++) a[i] = b[i] + 3 * c[i];
}
"""


class Gate:
    """While it is closed, the kernel waits at HELD_SIZE."""

    def __init__(self, folder):
        self._folder = folder
        paths = {name: unnamed_path(folder / name) for name in ("closed", "visits")}
        self.source = _GATED_C % {"held": f"n == {HELD_SIZE}", **paths}
        self.source_holding_larger_sizes = _GATED_C % {"held": f"n >= {HELD_SIZE}", **paths}
        (folder / "closed").touch()
        (folder / "visits").touch()

    def visit(self, number=1):
        """Waits for this visit, and gives the kernel's pid and its Slurm job."""
        lines = wait_for(lambda: (self._folder / "visits").read_text().splitlines()[number - 1 :])
        pid = int(lines[0])
        # A kernel that read this variable itself would be measured again in each job.
        return pid, psutil.Process(pid).environ().get("SLURM_JOB_ID")

    def open(self):
        (self._folder / "closed").unlink(missing_ok=True)


@pytest.fixture
def gate(tmp_path_factory):
    made = Gate(tmp_path_factory.mktemp("gate"))
    yield made
    made.open()


def free_ports(count=1):
    """The first of `count` free ports in a row, below the range that the system hands out."""
    while True:
        first = random.SystemRandom().randrange(20000, 32000)
        with suppress(OSError), ExitStack() as held:
            for port in range(first, first + count):
                held.enter_context(socket.socket()).bind(("127.0.0.1", port))
            return first


def processes_in(folder):
    """Those that work in this folder or name it, other than the test itself."""
    found = []
    for process in psutil.process_iter(["cwd", "cmdline", "status"]):
        words = [process.info["cwd"] or "", *(process.info["cmdline"] or ())]
        if process.pid != os.getpid() and any(f"{word}/".startswith(f"{folder}/") for word in words):
            found.append(process)
    return found


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def finish(process):
    output = process.communicate(timeout=200)[0]
    assert "Traceback" not in output, output
    return process.returncode, output


def read_until(process, text):
    lines = []
    while not lines or text not in lines[-1]:
        lines.append(process.stdout.readline())
        assert lines[-1], "".join(lines)
    return "".join(lines)


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def queued_jobs(columns="%i"):
    return output_of("squeue", "--noheader", f"--format={columns}").splitlines()


@pytest.fixture(scope="session")
def slurm_config():
    requires_tool("sbatch")
    script = REPOSITORY / ".ci/slurm-local"
    folder = tempfile.mkdtemp(prefix="slurm-", dir="/tmp")  # Everyone must be able to search its parents.
    try:
        subprocess.run(
            [script, "up", folder], env={**os.environ, "SLURM_LOCAL_PORT": str(free_ports(4))}, check=True
        )
        yield Path(folder, "slurm.conf")
    finally:
        subprocess.run([script, "down", folder], check=True)
        shutil.rmtree(folder)


@pytest.fixture
def slurm(slurm_config, project, monkeypatch):
    """Fails a test that leaves a job, a process or credentials behind."""
    monkeypatch.setenv("SLURM_CONF", str(slurm_config))
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY), prepend=os.pathsep)
    yield
    left = [job.split()[0] for job in queued_jobs("%i %T") if "COMPLETING" not in job]
    if left:
        subprocess.run(["scancel", *left], check=False)
    assert not left
    wait_for(lambda: not queued_jobs() and not processes_in(project.folder), 30)
    assert not list(project.folder.rglob("*.pem"))
