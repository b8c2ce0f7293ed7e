"""The driver itself as a batch job."""

from orchestrator.submit.command import submit

__all__ = ["submit"]
