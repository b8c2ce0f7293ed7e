args:
  a: {dtype: float64, shape: [size], intent: out}
  b: {dtype: float64, shape: [size]}
  c: {dtype: float64, shape: [size]}
  n: {dtype: int32, value: size}
reference: reference.py:triad
variants:
  plain: {source: triad.c, entry: triad}
