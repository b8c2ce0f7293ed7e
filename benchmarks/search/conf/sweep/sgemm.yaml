# The recorded space. Run from the repository's root.
kernel: benchmarks/search/sgemm
size: 1536
params:
  BLOCK_X: [8, 16, 32]
  BLOCK_Y: [4, 8, 16]
  TILE_X: [2, 4, 8]
  TILE_Y: [2, 4, 8]
  DEPTH: [8, 16, 32]
  VECTOR: [1, 2, 4]
  UNROLL: [1, 4]
  PAD: [0, 4]
where:
  - BLOCK_X * BLOCK_Y >= 64
  - TILE_X % VECTOR == 0
  - 4 * DEPTH * (BLOCK_X * TILE_X + BLOCK_Y * TILE_Y + PAD) <= 49152
