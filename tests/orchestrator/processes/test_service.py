"""What the children of a service do reaches the worker as it is, and ends with them."""

import os
from contextlib import closing

import psutil
import pytest

from orchestrator.errors import PointError
from orchestrator.processes.forks import Forks
from orchestrator.processes.service import Service
from orchestrator.processes.supervisor import Supervisor

SERVED = """import os, signal, time
from orchestrator.errors import PointError

class Absent:
    def __init__(self): raise PointError("skipped", "no driver lists it")

class Colourful:
    def work(self): raise ValueError("\\x1b[1mno such type\\x1b[0m")

class Forking:
    def work(self):
        if not os.fork():
            time.sleep(60)
            os._exit(0)
        os.kill(os.getpid(), signal.SIGSEGV)

def leave_a_daemon():
    theirs, ours = os.pipe()
    if not (child := os.fork()):
        os.setsid()
        if not os.fork():
            os.write(ours, b"%d" % os.getpid())
            time.sleep(60)
        os._exit(0)
    os.waitpid(child, 0)
    return int(os.read(theirs, 20))
"""


@pytest.fixture
def supervisor(project):
    project.write("served.py", SERVED)
    with closing(Supervisor(os.sched_getaffinity(0))) as owner:
        yield owner


@pytest.mark.parametrize(("target", "status"), [("Absent", "skipped"), ("Forking", "crashed")])
def test_a_failure_keeps_its_status(supervisor, target, status):
    with pytest.raises(PointError) as caught:
        Service(supervisor, f"served:{target}", os.environ).call("work", timeout=30)
    assert caught.value.status == status


def test_a_librarys_colours_stay_out_of_its_message(supervisor):
    with pytest.raises(PointError, match=r"^ValueError: no such type \(served.py"):
        Service(supervisor, "served:Colourful", os.environ).call("work", timeout=30)


def test_a_daemon_that_never_calls_exec_ends_with_its_copy(supervisor):
    forks = Forks(supervisor, "served:leave_a_daemon", [], os.environ, ())
    daemon = psutil.Process(forks.ask("copy", timeout=30))
    forks.dismiss("copy")
    assert not daemon.is_running() or daemon.status() == psutil.STATUS_ZOMBIE
    forks.stop()
