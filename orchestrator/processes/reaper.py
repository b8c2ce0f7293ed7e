"""A script that cleans up after its parent, even one that was killed with SIGKILL.

It reads `+PID` and `-PID` lines. At the end of its input it kills the sessions still listed and removes
the scratch folder. It imports only the standard library, to start quickly.
"""

import os
import shutil
import signal
import sys
from collections.abc import Collection
from contextlib import suppress


def kill_sessions(leaders: Collection[int]) -> None:
    """Kills each session's processes, and their descendants that started sessions of their own."""
    parents, doomed = {}, set()
    for pid in filter(str.isdigit, os.listdir("/proc") if leaders else ()):  # noqa: PTH208
        with suppress(OSError, ValueError), open(f"/proc/{pid}/stat", "rb") as stat:  # noqa: PTH123
            _, parent, _, session = stat.read().rpartition(b")")[2].split()[:4]
            parents[int(pid)] = int(parent)
            if int(session) in leaders:
                doomed.add(int(pid))
    while offspring := {pid for pid, parent in parents.items() if parent in doomed} - doomed:
        doomed |= offspring
    for target in (*(-leader for leader in leaders), *doomed):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)


def main(scratch: str) -> None:
    # A batch system signals every process of a job. This one has to go last.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    leaders: set[int] = set()
    for line in sys.stdin:
        (leaders.add if line[0] == "+" else leaders.discard)(int(line[1:]))
    kill_sessions(leaders)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
