description: Single-precision C = AB, tiled in shared memory and in registers
args:
  c: {dtype: float32, shape: [size, size], intent: out}
  a: {dtype: float32, shape: [size, size]}
  b: {dtype: float32, shape: [size, size]}
  n: {dtype: int32, value: size}
params: {BLOCK_X: 16, BLOCK_Y: 16, TILE_X: 4, TILE_Y: 4, DEPTH: 8, VECTOR: 1, UNROLL: 1, PAD: 0}
flops: 2 * size ** 3
reference: reference.py:sgemm
variants:
  cuda:
    source: sgemm.cu
    entry: sgemm
    grid: [size / (BLOCK_X * TILE_X), size / (BLOCK_Y * TILE_Y)]
    block: [BLOCK_X, BLOCK_Y]
