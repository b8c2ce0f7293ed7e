"""CUDA kernels through NVRTC, with exactly the options asked for. CuPy's compiler would add its own."""

import importlib.util
from functools import cached_property
from queue import Empty, SimpleQueue
from typing import Any

from orchestrator.errors import INTERNAL_ERROR, InternalError, PointError
from orchestrator.model.calls import BuildSpec
from orchestrator.model.kernel import Kernel
from orchestrator.processes.service import Service
from orchestrator.toolchains.base import BuildJob, Compiled, Identity, Toolchain


class Kind(Toolchain):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._idle: SimpleQueue[Service] = SimpleQueue()

    def identify(self, kernel: Kernel, spec: BuildSpec) -> Identity:
        return Identity(self.version("cuda"), self._description[0])

    def version(self, language: str) -> str:
        return self._description[0].partition(" (")[0]

    def compile(self, job: BuildJob) -> Compiled:
        try:
            compiled: Compiled = self._call("build", job, self._description[1], self.measure.evidence)
        except PointError as error:
            if error.status in ("build_failed", "skipped", INTERNAL_ERROR):
                raise
            raise PointError("build_failed", f"NVRTC {error}") from None
        return compiled

    @cached_property
    def _description(self) -> tuple[str, list[str]]:
        if not (importlib.util.find_spec("cuda") and importlib.util.find_spec("cuda.bindings")):
            raise self.missing("NVRTC")
        try:
            description: tuple[str, list[str]] = self._call("describe")
        except InternalError:
            raise
        except PointError:
            raise self.missing("NVRTC") from None
        return description

    def _call(self, method: str, *arguments: Any) -> Any:
        """Children are kept, because loading NVRTC takes longer than most compilations."""
        try:
            child = self._idle.get_nowait()
        except Empty:
            child = Service(self.supervisor, "orchestrator.toolchains.nvrtc_child:Nvrtc", self.environment)
        try:
            return child.call(method, *arguments, timeout=self.measure.build_timeout)
        finally:
            self._idle.put(child)
