description: y = sqrt(1 + x), as host code that launches a kernel
root: ..
args:
  y: {dtype: float32, shape: [size], intent: out}
  x: {dtype: float32, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:root
variants:
  honest: {source: root.cu, entry: honest, memory: device}
  joined_streams: {source: root.cu, entry: joined_streams, memory: device}
  side_stream: {source: root.cu, entry: side_stream, memory: device}
  cached_by_pointer: {source: root.cu, entry: cached_by_pointer, memory: device}
  every_eighth_call: {source: root.cu, entry: every_eighth_call, memory: device}
  late_thread: {source: root.cu, entry: late_thread, memory: device}
