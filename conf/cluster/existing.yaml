# A Dask cluster that is already running, at cluster.address.
kind: existing
