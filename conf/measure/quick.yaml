# One round of 7 samples: times without intervals.
min_rounds: 1
max_rounds: 1
samples: 7
sample_time: 2.0e-5
energy: false
