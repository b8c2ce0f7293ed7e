description: 25-point isotropic stencil (radius 4 along each axis) over a size³ float32 grid
args:
  # The stencil treats all axes alike, so the Fortran variants take the same memory as the others.
  out: {dtype: float32, shape: [size, size, size], order: C, intent: out}
  grid: {dtype: float32, shape: [size, size, size], order: C, init: "reference.py:random_grid"}
  weights: {dtype: float32, shape: [5]}
  n: {dtype: int32, value: size}
params:
  DENORMAL: {default: 0, macro: false}  # the share of the grid's planes that hold denormal values
  TILE_X: {default: {tuned: 256, cuda_tuned: 64}}
  TILE_Y: {default: {tuned: 32, cuda_tuned: 16}}
  TILE_Z: {default: {cuda_tuned: 128}}
  STAGES: {default: {cuda_tuned: 4}}
flops: 29 * size ** 3
bytes: 8 * size ** 3
items: {count: size ** 3, unit: cell}
reference: reference.py:stencil3d
tolerance: 1.0e-6
variants:
  plain: {source: plain.c, entry: stencil3d}
  tuned: {source: tuned.c, entry: stencil3d, flags: -fopenmp}
  fortran_omp: {source: stencil3d.f90, entry: stencil3d, flags: -fopenmp}
  fortran_acc: {source: stencil3d.f90, entry: stencil3d, flags: -fopenacc}
  cuda: {source: plain.cu, entry: stencil3d, grid: ["ceil(size / 32)", "ceil(size / 8)", size], block: [32, 8]}
  cuda_tuned:
    source: tuned.cu
    entry: stencil3d
    grid: ["ceil(size / TILE_X)", "ceil(size / TILE_Y)", "ceil(size / TILE_Z)"]
    block: [TILE_X / 4, TILE_Y / 2]
