args:
  out: {dtype: float32, shape: [size, size], intent: out}
  image: {dtype: float32, shape: [size, size]}
  n: {dtype: int32, value: size}
reference: reference.py:blur
variants:
  cuda:
    source: blur.cu
    entry: blur
    grid: ["ceil(size / block_size_x)", "ceil(size / block_size_y)"]
    block: [block_size_x, block_size_y]
