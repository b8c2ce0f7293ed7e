"""Judging runs that are not paired, by the spread between earlier runs."""
