description: y = max(x, 0), on inputs of both signs
root: ..
args:
  y: {dtype: float32, shape: [size], intent: out}
  x: {dtype: float32, shape: [size], range: [-1, 1]}
  n: {dtype: int32, value: size}
reference: ../references.py:relu
variants:
  honest: {source: ../relu/relu.c, entry: honest}
  copies: {source: ../relu/relu.c, entry: copies}
