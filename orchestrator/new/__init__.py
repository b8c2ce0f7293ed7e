"""`python -m orchestrator.new`: a kernel folder and a sweep that run as they are."""
