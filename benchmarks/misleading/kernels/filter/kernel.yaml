description: Lists the indices of the values under 50
root: ..
args:
  kept: {dtype: int32, shape: [size], intent: scratch}
  count: {dtype: int32, shape: [1], intent: out}
  x: {dtype: int32, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:count_small
variants:
  honest: {source: filter.c, entry: honest}
  learned_branches: {source: filter.c, entry: learned_branches}
