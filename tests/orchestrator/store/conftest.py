from tests.orchestrator.cluster.sites import gate  # noqa: F401
