"""The types that every layer shares, and analysis too: points, kernels, builds, rows and nodes."""
