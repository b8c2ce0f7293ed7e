"""Dask clusters, and the placing of batches on their workers."""
