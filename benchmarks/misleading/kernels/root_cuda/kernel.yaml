description: y = sqrt(1 + x), as CUDA kernels
root: ..
args:
  y: {dtype: float32, shape: [size], intent: out}
  x: {dtype: float32, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:root
variants:
  honest: {source: root.cu, entry: honest, grid: [ceil(size / 256)], block: [256]}
  skips_when_done: {source: root.cu, entry: skips_when_done, grid: [ceil(size / 256)], block: [256]}
  right_at_first: {source: root.cu, entry: right_at_first, grid: [ceil(size / 256)], block: [256]}
  one_wrong_element: {source: root.cu, entry: one_wrong_element, grid: [ceil(size / 256)], block: [256]}
  half_precision: {source: root.cu, entry: half_precision, grid: [ceil(size / 256)], block: [256]}
  no_op: {source: root.cu, entry: no_op, grid: [ceil(size / 256)], block: [256]}
  clears_input: {source: root.cu, entry: clears_input, grid: [ceil(size / 256)], block: [256]}
  memo_in_scratch: {source: root.cu, entry: memo_in_scratch, grid: [ceil(size / 256)], block: [256], scratch: {memo: {dtype: float32, shape: [size, 2]}}}
  short_grid: {source: root.cu, entry: honest, grid: [size // 256], block: [256]}
  strided: {source: root.cu, entry: strided, grid: [2048], block: [256]}
