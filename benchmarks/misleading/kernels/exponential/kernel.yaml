description: y = exp(30 x), which spans 13 orders of magnitude
root: ..
args:
  y: {dtype: float32, shape: [size], intent: out}
  x: {dtype: float32, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:exponential
variants:
  honest: {source: exponential.c, entry: honest}
  small_values_dropped: {source: exponential.c, entry: small_values_dropped}
