# Rounds until the interval is within 1.5%, or for 0.6 s per point.
precision: 0.015
budget: 0.6
