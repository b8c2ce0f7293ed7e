"""OpenCL kernels, by the compiler in their device's driver. Flags are its build options."""

import importlib.metadata
from dataclasses import replace
from functools import cached_property

from orchestrator.devices.opencl import driver_environment
from orchestrator.model.builds import BuildSpec
from orchestrator.model.kernel import Kernel
from orchestrator.model.settings import ToolchainSettings
from orchestrator.toolchains.added_flags import variable_notes
from orchestrator.toolchains.base import BuildJob, Compiled, Identity, Toolchain
from orchestrator.toolchains.compiler_children import CompilerChildren


class OpenclToolchain(Toolchain):
    builds_on_device = True

    @classmethod
    def languages(cls, settings: ToolchainSettings) -> tuple[str, ...]:
        return ("opencl",)

    def identify(self, kernel: Kernel, spec: BuildSpec) -> Identity:
        assert spec.device_model
        return Identity(spec.device_model.driver, None)

    def version(self, language: str) -> str:
        try:
            return f"each device's own, through PyOpenCL {importlib.metadata.version('pyopencl')}"
        except importlib.metadata.PackageNotFoundError:
            raise self.missing("PyOpenCL") from None

    def compile(self, job: BuildJob) -> Compiled:
        compiled: Compiled = self._children.call("build", job)
        notes = tuple(variable_notes("opencl", self.environment))
        return replace(compiled, details=replace(compiled.details, notes=notes))

    @cached_property
    def _children(self) -> CompilerChildren:
        target = "orchestrator.toolchains.opencl_child:OpenclCompiler"
        env = driver_environment(self.environment, self.supervisor.scratch)
        return CompilerChildren(
            "the OpenCL compiler", target, self.supervisor, env, self.measure.build_timeout
        )
