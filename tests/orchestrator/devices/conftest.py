from tests.orchestrator.evidence.compilers import nvrtc  # noqa: F401
