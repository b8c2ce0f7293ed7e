description: y = A x for size rows of 64 float32 columns
args:
  y: {dtype: float32, shape: [size], intent: out}
  a: {dtype: float32, shape: [size, 64]}
  x: {dtype: float32, shape: [64]}
  n: {dtype: int32, value: size}
params:
  BLOCK: {default: {cuda: 128}}
flops: 128 * size
bytes: 260 * size
items: {count: size, unit: row}
reference: matvec.py:reference
variants:
  plain: {source: matvec.c, entry: matvec}
  omp: {source: matvec.c, entry: matvec, flags: -fopenmp}
  numpy: {source: matvec.py, entry: matvec}
  cuda: {source: matvec.cu, entry: matvec, grid: ["ceil(size / BLOCK)"], block: [BLOCK]}
  cupy: {source: matvec.py, entry: matvec, device: gpu}
  wrong: {source: matvec.c, entry: matvec, flags: "-DFAULT=y[0]=-1"}
  crashing: {source: matvec.c, entry: matvec, flags: "-DFAULT=__builtin_trap()"}
  hanging: {source: matvec.c, entry: matvec, flags: "-DFAULT=while(1)"}
  broken: {source: matvec.c, entry: matvec, flags: -DFAULT=undeclared}
