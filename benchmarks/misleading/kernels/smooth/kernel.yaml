description: A three-point filter that repeats the edges
root: ..
args:
  y: {dtype: float32, shape: [size], intent: out}
  x: {dtype: float32, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:smooth
variants:
  honest: {source: smooth.c, entry: honest}
  wrong_boundary: {source: smooth.c, entry: wrong_boundary}
  wrong_tail: {source: smooth.c, entry: wrong_tail}
