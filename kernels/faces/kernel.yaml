description: Copies the six boundary planes of a size³ float32 grid, each in one case of a switch
args:
  # The Fortran variants take the same memory as the others, and name the axes in reverse.
  planes: {dtype: float32, shape: [6, size, size], order: C, intent: out}
  grid: {dtype: float32, shape: [size, size, size], order: C}
  n: {dtype: int32, value: size}
bytes: 48 * size * size
items: {count: 6 * size * size, unit: cell}
reference: reference.py:faces
tolerance: 0
variants:
  plain: {source: plain.c, entry: faces}
  tuned: {source: tuned.c, entry: faces, flags: -fopenmp}
  fortran_omp: {source: faces.f90, entry: faces, flags: -fopenmp}
  fortran_acc: {source: faces.f90, entry: faces, flags: -fopenacc}
  fortran_acc_gpu: {source: faces.f90, entry: faces, flags: -fopenacc, memory: device}
  cuda: {source: plain.cu, entry: faces, grid: ["ceil(size / 32)", "ceil(size / 8)", 6], block: [32, 8]}
