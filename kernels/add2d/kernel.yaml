description: c = a + b over size × size float32 arrays with padded rows
args:
  c: {dtype: float32, shape: [size, size], pitch: &stride 32 * ceil(size / 32) + 32, intent: out}
  a: {dtype: float32, shape: [size, size], pitch: *stride}
  b: {dtype: float32, shape: [size, size], pitch: *stride}
  width: {dtype: int32, value: size}
  height: {dtype: int32, value: size}
  stride: {dtype: int32, value: *stride}
params:
  TILE_X: {default: {cuda_tuned: 1024}}
  TILE_Y: {default: {cuda_tuned: 1}}
flops: size * size
bytes: 12 * size * size
items: {count: size * size, unit: element}
reference: reference.py:add2d
tolerance: 1.0e-7
variants:
  plain: {source: plain.c, entry: add2d}
  tuned: {source: tuned.c, entry: add2d, flags: -fopenmp}
  cuda: {source: plain.cu, entry: add2d, grid: ["ceil(size / 32)", "ceil(size / 8)"], block: [32, 8]}
  cuda_tuned:
    source: tuned.cu
    entry: add2d
    grid: ["ceil(size / TILE_X)", "ceil(size / TILE_Y)"]
    block: [TILE_X / 4, TILE_Y]
  opencl:
    source: plain.cl
    entry: add2d
    grid: ["ceil(size / 32)", "ceil(size / 8)"]
    block: [32, 8]
    device: [gpu, cpu]
  cupy: {source: with_cupy.py, entry: add2d, device: gpu}
  cpp_task: {source: cpp_task.cpp, entry: add2d}
  cpp_item: {source: cpp_item.cpp, entry: add2d}
  cpp_item_erased: {source: cpp_item.cpp, entry: add2d, flags: -DTYPE_ERASED}
  sycl_single_task: {source: sycl_single_task.cpp, entry: add2d, toolchain: icpx, flags: -fsycl}
  sycl_parallel_for: {source: sycl_parallel_for.cpp, entry: add2d, toolchain: icpx, flags: -fsycl}
