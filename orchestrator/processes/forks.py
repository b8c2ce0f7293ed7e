"""Children that start in milliseconds: copies of a server that has imported their libraries, and no more.

Requests and replies go through a file, never through the server. Its heap thus stays as it was, and no copy
finds an earlier one's results in the memory that it allocates.
"""

import ctypes
import gc
import importlib
import os
import pickle
import pkgutil
import signal
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from orchestrator.errors import InternalError, PointError
from orchestrator.processes import reaper
from orchestrator.processes.faults import failure_of, users_code
from orchestrator.processes.memory_file import MemoryFile
from orchestrator.processes.output import describe_exit, with_last_lines
from orchestrator.processes.service import Service
from orchestrator.processes.supervisor import Supervisor

_MARK = "KERNEL_ORCHESTRATOR_COPY"
_SET_CHILD_SUBREAPER = 36
_prctl = ctypes.CDLL(None).prctl


class Forks(Service):
    """The worker's side of a server whose copies each call `target`, a `module:function`."""

    def __init__(
        self,
        supervisor: Supervisor,
        target: str,
        libraries: Sequence[str],
        env: Mapping[str, str],
        cores: Collection[int],
    ) -> None:
        super().__init__(supervisor, f"{__name__}:{ForkServer.__name__}", env, cores, (target, libraries))

    def ask(self, name: str, *arguments: Any, timeout: float) -> Any:
        """Has the copy of this name make the call. It is made if need be, and is frozen between calls."""
        file = MemoryFile()
        Path(file.path).write_bytes(pickle.dumps(arguments))
        if (returncode := self.call("run", name, file.path, timeout=timeout)) is not None:
            assert self._child
            raise PointError("crashed", with_last_lines(describe_exit(returncode), self._child[1].text))
        result, error = pickle.loads(Path(file.path).read_bytes())
        if isinstance(error, InternalError):
            self._supervisor.faults.put(error.trace)
        if error:
            self.dismiss(name)
            raise error
        return result

    def dismiss(self, name: str) -> None:
        """Ends that copy, and whatever it has started."""
        if self._child:
            with suppress(PointError):  # A server that has died has taken its copies along.
                self.call("end", name, timeout=60)


class ForkServer:
    def __init__(self, target: str, libraries: Sequence[str]) -> None:
        self._target: Callable[..., Any] = pkgutil.resolve_name(target)
        with users_code():
            for library in libraries:
                importlib.import_module(library)
        self._copies: dict[str, tuple[int, int, float]] = {}  # the process, its pipe, and when it began
        gc.freeze()  # A collection in a copy would otherwise write to every page of objects.

    def run(self, name: str, path: str) -> int | None:
        """None once the reply is in the file, or else the exit status of the copy."""
        if name not in self._copies:
            (theirs, ours), since = os.pipe(), reaper.uptime()
            if not (pid := os.fork()):
                self._serve(name, theirs)
            os.close(theirs)
            self._copies[name] = pid, ours, since
        else:
            os.killpg(self._copies[name][0], signal.SIGCONT)
        pid, pipe, _ = self._copies[name]
        with suppress(BrokenPipeError):
            os.write(pipe, f"{path}\n".encode())
        ending = os.waitid(os.P_PID, pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
        return None if ending and ending.si_code == os.CLD_STOPPED else self.end(name)

    def end(self, name: str) -> int | None:
        if name not in self._copies:
            return None
        pid, pipe, since = self._copies.pop(name)
        os.close(pipe)
        reaper.kill_offspring([pid], f"{_MARK}={name}".encode(), since)
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    def _serve(self, name: str, pipe: int) -> NoReturn:
        try:
            os.setsid()
            # A daemon that never calls exec shows no mark. As an orphan it stays this copy's child.
            _prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
            os.environ[_MARK] = name
            with os.fdopen(pipe) as paths:
                for file in (Path(line.strip()) for line in paths):
                    file.write_bytes(self._reply(file))
                    os.killpg(0, signal.SIGSTOP)  # Not even a thread pool may spin in another's turn.
        finally:
            os._exit(1)

    def _reply(self, request: Path) -> bytes:
        try:
            return pickle.dumps((self._target(*pickle.loads(request.read_bytes())), None))
        except BaseException as error:
            return pickle.dumps((None, failure_of(error)))
