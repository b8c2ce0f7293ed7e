"""Measures every point that the plan lists."""
