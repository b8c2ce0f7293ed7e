# This machine's cores and GPUs.
kind: local
