"""The guilty flag: the smallest set of flags that carries a difference."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from orchestrator.blame.run import run_blame

__all__ = ["run_blame"]


def __getattr__(name: str) -> Any:
    """Imports on first use, so that a dry run does not wait for Dask."""
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    from orchestrator.blame.run import run_blame

    return run_blame
