# One strided add as a plain loop, as one task and as a function of one item, in C++ and SYCL.
sweep:
  kernel: add2d
  variant: [plain, cpp_task, cpp_item, cpp_item_erased, sycl_single_task, sycl_parallel_for]
  size: 1024
  flags:
    gcc: ["-O2", "-O3"]
    clang: ["-O2"]
    icpx: ["-O2"]
  baseline: {variant: plain}
