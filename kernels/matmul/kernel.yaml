description: C = AB for an M × K and a K × N matrix, as a CUDA template with dynamic shared memory
args:
  c: {dtype: "{REAL}", shape: [M if M else size, N if N else size], intent: out}
  a: {dtype: "{REAL}", shape: [M if M else size, K if K else size]}
  b: {dtype: "{REAL}", shape: [K if K else size, N if N else size]}
  m: {dtype: int32, value: M if M else size}
  n: {dtype: int32, value: N if N else size}
  k: {dtype: int32, value: K if K else size}
params:
  REAL: float  # or double
  # Run-time values, which share one build. 0 stands for size.
  M: {default: 0, macro: false}
  N: {default: 0, macro: false}
  K: {default: 0, macro: false}
  TILE: {default: 16, variants: [cuda], macro: false}
flops: 2 * (M if M else size) * (N if N else size) * (K if K else size)
reference: reference.py:matmul
variants:
  plain: {source: plain.c, entry: matmul}
  cuda:
    source: matmul.cu
    entry: "matmul<{REAL}>"
    grid: ["ceil((N if N else size) / TILE)", "ceil((M if M else size) / TILE)"]
    block: [TILE, TILE]
    shared_bytes: 2 * TILE * TILE * (8 if REAL == "double" else 4)
  cupy: {source: with_cupy.py, entry: matmul, device: gpu}
