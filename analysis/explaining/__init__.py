"""Why times differ, from the evidence in a store."""

from analysis.explaining.causes import Cause
from analysis.explaining.explanation import Explanation, explain
from analysis.explaining.findings import Finding, Measurement
from analysis.explaining.tables import CudaRow, LoopRow, LoopTable, cuda_table, loop_tables

__all__ = [
    "Cause",
    "CudaRow",
    "Explanation",
    "Finding",
    "LoopRow",
    "LoopTable",
    "Measurement",
    "cuda_table",
    "explain",
    "loop_tables",
]
