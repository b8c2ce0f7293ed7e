description: a = b + 3c over size float64 elements; tuned and cuda_tuned measure the bandwidth ceiling
args:
  a: {dtype: float64, shape: [size], intent: out}
  b: {dtype: float64, shape: [size]}
  c: {dtype: float64, shape: [size]}
  n: {dtype: int64, value: size}
params:
  BLOCK: {default: {cuda: 256, cuda_tuned: 256}}
flops: 2 * size
bytes: 24 * size
items: {count: size, unit: element}
reference: reference.py:triad
tolerance: 1.0e-15
variants:
  plain: {source: plain.c, entry: triad}
  tuned: {source: tuned.c, entry: triad, flags: -O3 -march=native -fopenmp}
  cuda: {source: plain.cu, entry: triad, grid: ["ceil(size / BLOCK)"], block: [BLOCK]}
  cuda_tuned: {source: tuned.cu, entry: triad, grid: ["ceil(size / (2 * BLOCK))"], block: [BLOCK]}
  cupy: {source: with_cupy.py, entry: triad, device: gpu}
