description: y = sin(x), in NumPy
root: ..
args:
  y: {dtype: float64, shape: [size], intent: out}
  x: {dtype: float64, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:sine
variants:
  honest: {source: sine.py, entry: honest}
  cached_by_identity: {source: sine.py, entry: cached_by_identity}
  all_results_kept: {source: sine.py, entry: all_results_kept}
  patched_clock: {source: sine.py, entry: patched_clock}
  kept_on_disk: {source: sine.py, entry: kept_on_disk}
