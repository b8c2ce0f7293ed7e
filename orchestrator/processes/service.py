"""An object that lives in a Python child, so that whatever it does ends with that child."""

import importlib
import json
import os
import resource
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from multiprocessing.connection import Connection, wait
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from orchestrator.errors import InternalError, PointError
from orchestrator.processes import foreign
from orchestrator.processes.faults import failure_of
from orchestrator.processes.output import Output, describe_exit, with_last_lines
from orchestrator.processes.supervisor import Command, Supervisor, flood_error, timeout_error

_START_SECONDS = 300  # Imports from a network file system can be very slow.
INTERPRETER = "KERNEL_ORCHESTRATOR_PYTHON"  # in a child's environment: a Python to use in place of ours
# All but msgspec, which only a GPU's child needs, are pure Python.
_LENT = ("orchestrator", "cloudpickle", "simpleeval", "pynvml", "msgspec")
_BOOT = "import sys, json; sys.path[:] = json.loads(sys.argv[1]); from {0} import {1}; {1}()"
_FOREIGN_BOOT = "import runpy; runpy.run_path({0!r})['borrow']({1!r}); from {2} import {3}; {3}()"


def python_command(function: str, env: Mapping[str, str]) -> list[str]:
    """The words that call `module:function` in a new interpreter, which finds the modules that we do."""
    asked = filter(None, env.get("PYTHONPATH", "").split(":"))
    # Users' code may import from the working folder. It comes last, so that it hides nothing.
    search_path = json.dumps([str(Path(entry).absolute()) for entry in (*asked, *sys.path, ".")])
    if python := env.get(INTERPRETER):
        boot = _FOREIGN_BOOT.format(foreign.__file__, _lent_modules(), *function.split(":"))
        return [python, "-P", "-c", boot, search_path]
    return [sys.executable, "-P", "-c", _BOOT.format(*function.split(":")), search_path]


class Service:
    """Calls `target`, a `module:Class`, in a child that starts when needed, and again after a failure."""

    def __init__(
        self,
        supervisor: Supervisor,
        target: str,
        env: Mapping[str, str],
        cores: Collection[int] = (),
        arguments: tuple[Any, ...] = (),
    ) -> None:
        self._supervisor, self._target, self._env, self._cores = supervisor, target, env, cores
        self._child: tuple[subprocess.Popen[bytes], Output, Connection] | None = None
        self._arguments = arguments  # of the target's constructor
        self._is_ready = False

    def start(self) -> None:
        """Starts the child without waiting, so that its imports overlap other work."""
        if self._child is None:
            ours, theirs = socket.socketpair()
            with theirs:
                argv = [*python_command(f"{__name__}:serve", self._env), self._target, str(theirs.fileno())]
                command = Command(argv, self._env, cores=self._cores)
                started = self._supervisor.start(
                    command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()]
                )
            self._child, self._is_ready = (*started, Connection(ours.detach())), False
            with suppress(OSError):  # A dead child is explained by `_reply`.
                self._child[2].send(self._arguments)

    def wait_until_ready(self) -> None:
        self.start()
        if not self._is_ready:
            self._reply(_START_SECONDS)
            self._is_ready = True

    def call(self, method: str, *arguments: Any, timeout: float) -> Any:
        """Calls a method. Raises PointError, whatever goes wrong in the child."""
        self.wait_until_ready()
        assert self._child
        self._child[1].content.clear()
        with suppress(OSError):  # A dead child is explained by `_reply`.
            self._child[2].send((method, arguments))
        return self._reply(timeout)

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            child[2].close()
            self._supervisor.end(child[0], child[1])

    def _reply(self, timeout: float) -> Any:
        assert self._child
        process, output, connection = self._child
        deadline = time.monotonic() + timeout
        while not connection.poll():
            left = deadline - time.monotonic()
            if output.flooded or left <= 0:
                self.stop()
                raise flood_error(output) if output.flooded else timeout_error(timeout, output)
            wait([connection, *([] if output.ended else [output.descriptor])], left)
            output.drain()
        try:
            result, error, is_fatal = connection.recv()
        except (EOFError, OSError):
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            self.stop()
            raise PointError(
                "crashed", with_last_lines(describe_exit(process.returncode), output.text)
            ) from None
        output.drain()
        if isinstance(error, InternalError):  # Callers reword errors, or make do without the result.
            self._supervisor.faults.put(error.trace)
        if is_fatal:
            self.stop()
        if error:
            raise error
        return result


class ServicePool:
    """Children of one kind for many threads. They are kept, and end with their supervisor."""

    def __init__(self, make: Callable[[], Service]) -> None:
        self._make = make
        self._idle: SimpleQueue[Service] = SimpleQueue()

    @contextmanager
    def borrowed(self) -> Iterator[Service]:
        try:
            child = self._idle.get_nowait()
        except Empty:
            child = self._make()
        try:
            yield child
        finally:
            self._idle.put(child)


@cache
def _lent_modules() -> dict[str, str]:
    """The folder from which each can be imported."""
    files = {name: Path(spec.origin or "") for name in _LENT if (spec := find_spec(name))}
    return {name: str(file.parents[file.stem == "__init__"]) for name, file in files.items()}


def working_folder() -> str:
    """In a child, that of the worker."""
    return str(json.loads(sys.argv[1])[-1])


def serve() -> None:
    """The child's side. A PointError leaves the child running; any other error ends it."""
    module, _, name = sys.argv[2].partition(":")
    connection = Connection(int(sys.argv[3]))
    os.set_inheritable(connection.fileno(), False)
    os.register_at_fork(after_in_child=connection.close)  # A copy that held it would hide a crash.
    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):  # If memory runs out, the kernel should pick this process and not the worker.
        Path("/proc/self/oom_score_adj").write_text("1000")
    try:
        target = getattr(importlib.import_module(module), name)(*connection.recv())
        connection.send((None, None, False))
        while True:
            method, arguments = connection.recv()
            try:
                connection.send((getattr(target, method)(*arguments), None, False))
            except PointError as error:
                connection.send((None, error, False))
    except BaseException as error:
        with suppress(OSError):
            connection.send((None, failure_of(error), True))
    os._exit(0)
