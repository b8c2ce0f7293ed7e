from tests.orchestrator.cluster.sites import gate, slurm, slurm_config  # noqa: F401
