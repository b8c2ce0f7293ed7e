description: A long float32 sum
root: ..
args:
  y: {dtype: float32, shape: [1], intent: out}
  x: {dtype: float32, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:total
variants:
  honest: {source: sum.c, entry: honest}
  forwards: {source: sum.c, entry: forwards}
  backwards: {source: sum.c, entry: backwards}
  pairwise: {source: sum.c, entry: pairwise}
