description: A table of sines, which has no input array
root: ..
args:
  y: {dtype: float64, shape: [size], intent: out}
  n: {dtype: int32, value: size}
reference: ../references.py:table
variants:
  honest: {source: table.c, entry: honest}
  first_result_kept: {source: table.c, entry: first_result_kept}
