"""A child's time ends with its exit, and nothing that it started outlives it."""

import os
import sys
from contextlib import closing, suppress

import psutil
import pytest

from orchestrator.processes import reaper, supervisor
from orchestrator.processes.supervisor import Command, Supervisor

DAEMON = """import os, time
if not (pid := os.fork()):
    os.setsid()
    if pid := os.fork():
        os.write(1, b"%d" % pid)
    else:
        os.closerange(0, 3)
        time.sleep(60)
else:
    os.wait()
"""


@pytest.fixture
def run():
    with closing(Supervisor(os.sched_getaffinity(0))) as owner:
        yield lambda *argv: owner.run(Command(argv, os.environ), timeout=60)


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("has_pidfd", [True, False])
def test_a_background_child_that_holds_the_output_adds_no_time(run, monkeypatch, has_pidfd):
    if not has_pidfd:
        monkeypatch.setattr(supervisor, "_PIDFD_OPEN", -1)
    for seconds in (0.02, 0.05):
        tries = (run("sh", "-c", f"sleep 60 & exec sleep {seconds}").seconds for _ in range(30))
        assert any(seconds <= taken < seconds + 0.02 for taken in tries)


@pytest.mark.parametrize("is_long", [False, True])
def test_no_daemon_survives(run, monkeypatch, is_long):
    if is_long:
        monkeypatch.setattr(reaper, "_BRIEF_SECONDS", 0)
    commands = [("sh", "-c", "setsid sleep 60 & echo $!")] * 10 + [(sys.executable, "-ISc", DAEMON)]
    assert not [argv for argv in commands if is_alive(int(run(*argv).output))]
