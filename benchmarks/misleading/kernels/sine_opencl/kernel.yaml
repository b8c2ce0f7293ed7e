description: y = sin(x), in OpenCL on the CPU
root: ..
args:
  y: {dtype: float64, shape: [size], intent: out}
  x: {dtype: float64, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:sine
variants:
  honest: {source: sine.cl, entry: honest, device: cpu, grid: [ceil(size / 64)], block: [64]}
  skips_when_done: {source: sine.cl, entry: skips_when_done, device: cpu, grid: [ceil(size / 64)], block: [64]}
