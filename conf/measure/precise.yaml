# Rounds until the interval is within 0.5%, or for ten seconds per point.
min_rounds: 20
max_rounds: 500
precision: 0.005
budget: 10.0
