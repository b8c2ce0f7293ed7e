"""The machine that a worker runs on: what it has, and who is using it."""
