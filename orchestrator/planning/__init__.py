"""From a command line to batches of points. Nothing here builds, measures or writes."""
