"""Finds and kills what children leave behind. As a script, it cleans up after a parent that may be killed.

The script reads `+PID` and `-PID` lines. At the end of its input it kills the sessions still listed and
removes the scratch folder. It imports only the standard library, to start quickly.
"""

import os
import shutil
import signal
import sys
import time
from collections.abc import Collection, Iterable
from contextlib import suppress

_MOST_PASSES = 100
_QUIET_PASSES = 3
# Within this time, process ids cannot have gone full circle. Up to this many are tried one by one.
_BRIEF_SECONDS, _FEW_IDS = 0.5, 200
# Fields of /proc/PID/stat, counted from the one after the name.
_STATE, _PARENT, _SESSION, _STARTED, _MEMORY, _ENVIRONMENT = 0, 1, 3, 19, 20, slice(47, 49)


def uptime() -> float:
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def kill_offspring(leaders: Collection[int], mark: bytes, since: float) -> None:
    """Kills these sessions, the processes with `mark` in their environment, and the descendants of both.

    The mark finds a daemon, which has left its session and lost its parent. None began before `since`.
    """
    quiet, doomed = 0, set[int]()
    for _ in range(_MOST_PASSES if leaders else 0):
        newest = _newest_id()
        is_few = uptime() - since < _BRIEF_SECONDS and 0 <= newest - min(leaders) < _FEW_IDS
        ids = range(min(leaders), newest + 1) if is_few else _all_ids()
        doomed, is_settled = _offspring(ids, leaders, mark, since, doomed)
        for target in (*(-leader for leader in leaders), *doomed):
            with suppress(ProcessLookupError, PermissionError):
                os.kill(target, signal.SIGKILL)
        if doomed or not is_settled:
            time.sleep(0.001)
        elif _newest_id() == newest or (quiet := quiet + 1) == _QUIET_PASSES:
            return  # Otherwise one may have forked and gone while we looked.


def _offspring(
    ids: Iterable[int], leaders: Collection[int], mark: bytes, since: float, dying: Collection[int]
) -> tuple[set[int], bool]:
    """The living ones, and whether every process could be told. The `dying` may have lost their mark."""
    parents, doomed, is_settled = {}, set(), True
    first_tick = int(since * os.sysconf("SC_CLK_TCK")) - 1
    for pid in ids:
        with suppress(OSError, IndexError):
            fields = _status(pid)
            if fields[_STATE] == b"Z" or int(fields[_STARTED]) < first_tick:
                continue
            parents[pid] = int(fields[_PARENT])
            is_known = pid in dying or int(fields[_SESSION]) in leaders
            if is_known or mark in (environment := _read(f"/proc/{pid}/environ")):
                doomed.add(pid)
            elif not environment and int((fields := _status(pid))[_MEMORY]):
                start, end = map(int, fields[_ENVIRONMENT])
                is_settled &= start == end != 0  # It reads as empty during an exec too.
    while offspring := {pid for pid, parent in parents.items() if parent in doomed} - doomed:
        doomed |= offspring
    return doomed, is_settled


def _all_ids() -> Iterable[int]:
    return map(int, filter(str.isdigit, os.listdir("/proc")))  # noqa: PTH208


def _status(pid: int) -> list[bytes]:
    return _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()


def _newest_id() -> int:
    with suppress(OSError, IndexError, ValueError):
        return int(_read("/proc/loadavg").split()[-1])
    return 0


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return file.readall()


def main(scratch: str, mark: str) -> None:
    # A batch system signals every process of a job. This one has to go last.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    leaders: set[int] = set()
    for line in sys.stdin:
        (leaders.add if line[0] == "+" else leaders.discard)(int(line[1:]))
    kill_offspring(leaders, mark.encode(), since=0)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
