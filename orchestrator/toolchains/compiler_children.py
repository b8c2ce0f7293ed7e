"""Children that call a compiler which is a library. Builds then run in parallel, and can be ended."""

from collections.abc import Mapping
from queue import Empty, SimpleQueue
from typing import Any

from orchestrator.errors import INTERNAL_ERROR, PointError
from orchestrator.processes.service import Service
from orchestrator.processes.supervisor import Supervisor


class CompilerChildren:
    """They are kept, because loading the compiler takes longer than most compilations."""

    def __init__(
        self, title: str, target: str, supervisor: Supervisor, env: Mapping[str, str], timeout: float
    ) -> None:
        self._title, self._target, self._timeout = title, target, timeout
        self._supervisor, self._env = supervisor, env
        self._idle: SimpleQueue[Service] = SimpleQueue()

    def call(self, method: str, *arguments: Any) -> Any:
        """A compiler that crashes or hangs has failed its build."""
        try:
            child = self._idle.get_nowait()
        except Empty:
            child = Service(self._supervisor, self._target, self._env)
        try:
            return child.call(method, *arguments, timeout=self._timeout)
        except PointError as error:
            if error.status in ("build_failed", "skipped", INTERNAL_ERROR):
                raise
            raise PointError("build_failed", f"{self._title} {error}") from None
        finally:
            self._idle.put(child)
