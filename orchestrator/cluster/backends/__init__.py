"""One module for each `cluster.kind`. Each defines `Kind`, a subclass of `Cluster`."""
