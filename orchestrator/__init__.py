"""Plans sweeps over compute kernels, measures them on a Dask cluster and stores the results."""

__version__ = "0.1.0"
