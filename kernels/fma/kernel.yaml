description: 4096 steps of x = ax + b on size float32 values; tuned and cuda_tuned measure the arithmetic ceiling
args:
  out: {dtype: float32, shape: [size], intent: out}
  start: {dtype: float32, shape: [size]}
  # x is still moving at the last step, so a variant that skips one is caught.
  a: {dtype: float32, value: 1 - 1 / 4096}
  b: {dtype: float32, value: 2 / 4096}
  steps: {dtype: int32, value: 4096}
  n: {dtype: int32, value: size}
params:
  BLOCK: {default: {cuda: 256, cuda_tuned: 128}}
  CHAINS: {default: {tuned: 12, cuda_tuned: 4}}
flops: 2 * 4096 * size
bytes: 8 * size
items: {count: size, unit: element}
reference: reference.py:iterate
tolerance: 1.0e-5
variants:
  plain: {source: plain.c, entry: iterate}
  tuned: {source: tuned.c, entry: iterate, flags: -O3 -march=native -ffp-contract=fast -fopenmp}
  cuda: {source: plain.cu, entry: iterate, grid: ["ceil(size / BLOCK)"], block: [BLOCK]}
  cuda_tuned: {source: tuned.cu, entry: iterate, grid: ["ceil(size / (BLOCK * CHAINS))"], block: [BLOCK]}
