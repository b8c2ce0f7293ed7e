"""One module for each kind of kernel. Each defines `Kind`, a subclass of `Runner`."""
