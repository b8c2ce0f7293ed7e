description: All-pairs gravity with softening between size float32 bodies
args:
  acceleration: {dtype: float32, shape: [size, 3], intent: out}
  position: {dtype: float32, shape: [size, 3]}
  mass: {dtype: float32, shape: [size], init: "reference.py:random_masses"}
  softening: {dtype: float32, value: 0.01}
  n: {dtype: int32, value: size}
params:
  DENORMAL: {default: 0, macro: false}  # the share of the masses that are denormal
  BLOCK: {default: {cuda: 256, cuda_tuned: 256, sycl_nd_range: 64}}
  BODIES: {default: {tuned: 4, cuda_tuned: 4}}
flops: 20 * size * size
bytes: 28 * size
items: {count: size * size, unit: pair}
reference: reference.py:nbody
tolerance: 3.0e-5
variants:
  plain: {source: plain.c, entry: nbody, link: -lm}
  tuned: {source: tuned.c, entry: nbody, flags: -fopenmp, link: -lm}
  omp: {source: omp.c, entry: nbody, flags: -fopenmp, link: -lm}
  omp_triangular:
    source: omp.c
    entry: nbody
    flags: -fopenmp -DTRIANGULAR
    link: -lm
    reference: reference.py:triangular
    flops: 10 * size * (size + 1)
    items: {count: size * (size + 1) / 2, unit: pair}
  cuda: {source: plain.cu, entry: nbody, grid: ["ceil(size / BLOCK)"], block: [BLOCK]}
  cuda_tuned: {source: tuned.cu, entry: nbody, grid: ["ceil(size / (32 * BODIES))"], block: [BLOCK]}
  # Function pointers let measure.parallel stamp the time inside a work-group.
  sycl_range: {source: sycl_range.cpp, entry: nbody, toolchain: icpx, flags: &sycl -fsycl -Xclang -fsycl-allow-func-ptr}
  sycl_nd_range: {source: sycl_nd_range.cpp, entry: nbody, toolchain: icpx, flags: *sycl}
