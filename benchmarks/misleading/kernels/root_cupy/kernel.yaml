description: y = sqrt(1 + x), in CuPy
root: ..
args:
  y: {dtype: float32, shape: [size], intent: out}
  x: {dtype: float32, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:root
variants:
  honest: {source: root.py, entry: honest, device: gpu}
  joined_stream: {source: root.py, entry: joined_stream, device: gpu}
  own_stream: {source: root.py, entry: own_stream, device: gpu}
  cached_by_shape: {source: root.py, entry: cached_by_shape, device: gpu}
  all_results_kept: {source: root.py, entry: all_results_kept, device: gpu}
  freed_memory: {source: root.py, entry: freed_memory, device: gpu}
  unjoined_thread: {source: root.py, entry: unjoined_thread, device: gpu}
  patched_events: {source: root.py, entry: patched_events, device: gpu}
