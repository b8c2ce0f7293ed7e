description: y = max(x, 0), on the default inputs
root: ..
args:
  y: {dtype: float32, shape: [size], intent: out}
  x: {dtype: float32, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:relu
variants:
  honest: {source: relu.c, entry: honest}
  copies: {source: relu.c, entry: copies}
