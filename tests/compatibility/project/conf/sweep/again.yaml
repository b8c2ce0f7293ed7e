# Points of the stored runs, between them with every kind of coordinate.
kernel: ./matvec
cases:
  - {variant: plain, size: 256, flags: ["-O0", "-O2 -g"]}
  - {variant: plain, size: 1024, flags: "-O3", toggles: [-ffast-math]}
  - {variant: plain, size: 256, SCALE: 0.5, MODE: fast}
  - {variant: omp, size: 8192, flags: -O2, threads: [1, 2], OMP_SCHEDULE: guided}
  - {variant: [cuda, cupy], size: 65536, device: gpu, target: [sm_90, compute_80]}
  - {variant: cuda, size: 16384, device: h100, flags: {nvrtc: ["", "-G"]}, BLOCK: 64}
  - {kernel: ./stream, size: 100000, flags: "-O2"}
