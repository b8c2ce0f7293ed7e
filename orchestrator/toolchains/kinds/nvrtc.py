"""CUDA kernels through NVRTC, with exactly the options asked for. CuPy's compiler would add its own."""

import importlib.util
from functools import cached_property

from orchestrator.errors import InternalError, PointError
from orchestrator.model.builds import BuildSpec
from orchestrator.model.kernel import Kernel
from orchestrator.model.settings import ToolchainSettings
from orchestrator.model.variants import VariantSpec
from orchestrator.toolchains.base import BuildJob, Compiled, Identity
from orchestrator.toolchains.compiler_children import CompilerChildren
from orchestrator.toolchains.cuda import CudaToolchain


class NvrtcToolchain(CudaToolchain):
    @classmethod
    def can_build(cls, settings: ToolchainSettings, variant: VariantSpec) -> bool:
        return variant.product == "kernels" and "cuda" in variant.languages

    def identify(self, kernel: Kernel, spec: BuildSpec) -> Identity:
        return Identity(self.version("cuda"), self._description[0])

    def version(self, language: str) -> str:
        return self._description[0].partition(" (")[0]

    def compile(self, job: BuildJob) -> Compiled:
        compiled: Compiled = self._children.call("build", job, self._description[1], self.measure.evidence)
        return compiled

    @cached_property
    def _description(self) -> tuple[str, list[str]]:
        if not (importlib.util.find_spec("cuda") and importlib.util.find_spec("cuda.bindings")):
            raise self.missing("NVRTC")
        try:
            description: tuple[str, list[str]] = self._children.call("describe")
        except InternalError:
            raise
        except PointError:
            raise self.missing("NVRTC") from None
        return description

    @cached_property
    def _children(self) -> CompilerChildren:
        target = "orchestrator.toolchains.nvrtc_child:Nvrtc"
        return CompilerChildren(
            "NVRTC", target, self.supervisor, self.environment, self.measure.build_timeout
        )
