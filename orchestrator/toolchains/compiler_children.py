"""Children that call a compiler which is a library. Builds then run in parallel, and can be ended."""

from collections.abc import Mapping
from typing import Any

from orchestrator.errors import INTERNAL_ERROR, PointError
from orchestrator.processes.service import Service, ServicePool
from orchestrator.processes.supervisor import Supervisor


class CompilerChildren:
    """They are kept, because loading the compiler takes longer than most compilations."""

    def __init__(
        self, title: str, target: str, supervisor: Supervisor, env: Mapping[str, str], timeout: float
    ) -> None:
        self._title, self._timeout = title, timeout
        self._children = ServicePool(lambda: Service(supervisor, target, env))

    def call(self, method: str, *arguments: Any) -> Any:
        """A compiler that crashes or hangs has failed its build."""
        try:
            with self._children.borrowed() as child:
                return child.call(method, *arguments, timeout=self._timeout)
        except PointError as error:
            if error.status in ("build_failed", "skipped", INTERNAL_ERROR):
                raise
            raise PointError("build_failed", f"{self._title} {error}") from None
