description: A discrete cosine transform
root: ..
args:
  y: {dtype: float64, shape: [size], intent: out}
  x: {dtype: float64, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:cosine_transform
variants:
  honest: {source: transform.c, entry: honest}
  planned: {source: transform.c, entry: planned}
