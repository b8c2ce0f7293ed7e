"""Why times differ, from the evidence in a store."""

from analysis.explaining.explanation import Explanation, explain
from analysis.explaining.findings import Finding
from analysis.explaining.tables import LoopTable, cuda_table, loop_tables

__all__ = ["Explanation", "Finding", "LoopTable", "cuda_table", "explain", "loop_tables"]
