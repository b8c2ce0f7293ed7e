"""The hardware that a worker runs on: what it has, how it is timed, and who is using it."""
