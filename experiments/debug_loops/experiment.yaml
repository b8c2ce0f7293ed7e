# Which loops of a switch stay vectorised and parallel under each debug flag.
sweep:
  kernel: faces
  size: 128
  cases:
    - variant: plain
      flags:
        gcc: ["-O3", "-O3 -g", "-O3 -g -fno-omit-frame-pointer", "-O2 -g", "-Og -g", "-g"]
        clang: &llvm ["-O3", "-O3 -g", "-O3 -gline-tables-only", "-O2 -g", "-Og -g", "-g"]
        icpx: *llvm
    - variant: [fortran_omp, fortran_acc, fortran_acc_gpu]
      flags:
        gfortran: ["-O3", "-O3 -g", "-O3 -g -fcheck=bounds", "-O2 -g", "-Og -g", "-g"]
measure:
  budget: 0.5
