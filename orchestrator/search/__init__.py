"""Finds the fastest correct point of a space that is too large to sweep."""
