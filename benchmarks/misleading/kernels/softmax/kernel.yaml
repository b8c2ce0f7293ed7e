description: Softmax of one long row, whose outputs are all tiny
root: ..
args:
  y: {dtype: float32, shape: [size], intent: out}
  x: {dtype: float32, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:softmax
variants:
  honest: {source: softmax.c, entry: honest}
  constant: {source: softmax.c, entry: constant}
