description: The number of bits set in each byte
root: ..
args:
  y: {dtype: uint8, shape: [size], intent: out}
  x: {dtype: uint8, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:bits
variants:
  honest: {source: bits.c, entry: honest}
  lookup_table: {source: bits.c, entry: lookup_table}
