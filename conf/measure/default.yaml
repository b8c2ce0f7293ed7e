# Rounds until the interval is within 1.5%, or for a second per point.
precision: 0.015
budget: 1.0
