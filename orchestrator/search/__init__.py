"""Finds the fastest correct point of a space that is too large to sweep."""

from orchestrator.search.run import run_search

__all__ = ["run_search"]
