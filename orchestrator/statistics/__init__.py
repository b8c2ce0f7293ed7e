"""Intervals, verdicts and how they are printed: shared by measuring and analysis."""
