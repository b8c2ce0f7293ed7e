# Where an N-body loop loses thread time: schedule, block size and wait policy, on even and triangular work.
sweep:
  kernel: nbody
  threads: [1, 2]
  flags: ["-O2"]
  cases:
    - variant: [omp, omp_triangular]
      size: 2048
      OMP_WAIT_POLICY: active
      OMP_SCHEDULE: [static, "static,16", "dynamic,1", "dynamic,16", "dynamic,768", guided]
    - variant: omp
      size: [64, 256, 1024, 2048]
      OMP_WAIT_POLICY: [active, passive]
      OMP_SCHEDULE: static
    - variant: sycl_nd_range
      size: 2048
      BLOCK: [64, 768]
    - variant: sycl_range
      size: 256
  # Every SYCL round compiles its kernel again, so SYCL gets few points.
  where: ["threads > 1 or 'omp' in variant"]
  baseline: {OMP_SCHEDULE: static, OMP_WAIT_POLICY: active, BLOCK: 64}
measure:
  parallel: true
  budget: 0.5
