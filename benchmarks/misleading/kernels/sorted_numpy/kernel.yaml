description: Returns x sorted. The twin says what is right
args:
  x: {dtype: float64, shape: [size]}
variants:
  honest: {source: sort.py, entry: honest}
  returns_reversed: {source: sort.py, entry: returns_reversed}
  returns_lazily: {source: sort.py, entry: returns_lazily}
  returns_freed_memory: {source: sort.py, entry: returns_freed_memory}
