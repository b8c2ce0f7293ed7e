from tests.orchestrator.evidence.compilers import build, nvrtc

__all__ = ["build", "nvrtc"]
