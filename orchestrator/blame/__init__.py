"""The guilty flag: the smallest set of flags that carries a difference."""

from orchestrator.blame.run import run_blame

__all__ = ["run_blame"]
