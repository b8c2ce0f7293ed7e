description: A mean, with a loose tolerance
root: ..
args:
  y: {dtype: float32, shape: [1], intent: out}
  x: {dtype: float32, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:mean
tolerance: 0.01
variants:
  honest: {source: mean.c, entry: honest}
  constant: {source: mean.c, entry: constant}
