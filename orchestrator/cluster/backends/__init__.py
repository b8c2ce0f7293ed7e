"""One module for each `cluster.kind`. Each defines one subclass of `Cluster`."""
