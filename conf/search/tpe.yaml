# Learns from the results so far which points to try next.
kind: tpe
budget: 100
