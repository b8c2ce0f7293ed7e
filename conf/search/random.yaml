# Tries points at random, none twice.
kind: random
budget: 100
