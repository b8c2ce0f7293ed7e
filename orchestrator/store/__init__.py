"""Runs as Zarr groups. `schema`, `runs` and `reader` are the read side; `writer` makes a run."""
