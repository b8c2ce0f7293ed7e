# A device's bandwidth and arithmetic ceilings, for the roofline. Add sweep.threads=N for N cores.
flags: {gcc: ["-O3 -march=native"]}
cases:
  - {kernel: triad, variant: tuned, size: [16384, 33554432]}
  - {kernel: triad, variant: cuda_tuned, size: [1048576, 33554432]}
  - {kernel: fma, variant: tuned, size: 16384}
  - {kernel: fma, variant: cuda_tuned, size: 16777216}
