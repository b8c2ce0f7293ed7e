description: y is x sorted
root: ..
args:
  y: {dtype: float64, shape: [size], intent: out}
  x: {dtype: float64, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:sort
variants:
  honest: {source: sort.cpp, entry: honest}
  quicksort: {source: sort.cpp, entry: quicksort}
