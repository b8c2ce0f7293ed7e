"""Python callables. There is nothing to compile: the build is a copy of the kernel's files."""

import platform
import sys
from functools import cached_property
from pathlib import Path

from orchestrator.digest import digest
from orchestrator.model.builds import BuildSpec
from orchestrator.model.kernel import Kernel
from orchestrator.model.settings import ToolchainSettings
from orchestrator.toolchains.base import BuildJob, Compiled, Identity, Toolchain


class PythonToolchain(Toolchain):
    @classmethod
    def languages(cls, settings: ToolchainSettings) -> tuple[str, ...]:
        return ("python",)

    def identify(self, kernel: Kernel, spec: BuildSpec) -> Identity:
        code = kernel.python_digest(list(kernel.manifest.variants[spec.variant].source))
        return Identity(self.version("python"), [sys.version, self._packages, code])

    def version(self, language: str) -> str:
        return f"Python {platform.python_version()}"

    def compile(self, job: BuildJob) -> Compiled:
        source = job.kernel.sources.write_copy(job.output) / job.variant.source[0]
        function = f"{job.variant.source[0]}:{job.spec.entries[0]}"
        code_hash = digest(function, self.identify(job.kernel, job.spec).fingerprint)
        return Compiled(str(source.relative_to(job.output)), function, "", code_hash, job.variant.source)

    @cached_property
    def _packages(self) -> str:
        """A callable's speed is that of the libraries it calls, so their versions are part of its build."""
        return digest(sorted({info.name for entry in sys.path for info in Path(entry).glob("*.dist-info")}))
