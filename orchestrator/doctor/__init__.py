"""`python -m orchestrator.doctor`: what this machine can build and run, and what would blur its timings."""
