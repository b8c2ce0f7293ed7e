# One round of 7 samples: times without intervals.
min_rounds: 1
max_rounds: 1
samples: 7
energy: false
