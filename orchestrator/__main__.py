"""`python -m orchestrator`."""

import gc

from orchestrator.cli import main

if __name__ == "__main__":
    # Imports and plans make many objects and little garbage, and at the end nothing needs collecting.
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    raise SystemExit(status)
