"""One module for each `toolchain.<name>.kind`. Each defines `Kind`, a subclass of `Toolchain`."""
