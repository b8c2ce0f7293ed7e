"""One module for each `toolchain.<name>.kind`. Each defines a subclass of `Toolchain`."""
