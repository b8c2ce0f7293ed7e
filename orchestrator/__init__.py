"""Plans sweeps over compute kernels, measures them on a Dask cluster and stores the results."""

from orchestrator import invocation

__version__ = "0.2.0"

invocation.keep_users_files_out_of_imports()
