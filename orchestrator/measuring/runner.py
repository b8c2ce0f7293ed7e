"""The import path under which `Runner` was released."""

from orchestrator.kinds.shared.runner import Runner

__all__ = ["Runner"]
