"""The process that the user starts: it hands out batches and is the run's one writer."""
