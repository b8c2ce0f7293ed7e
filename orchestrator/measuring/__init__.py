"""From a batch to its rows, on a worker: check each point's output, then time them in paired rounds."""
