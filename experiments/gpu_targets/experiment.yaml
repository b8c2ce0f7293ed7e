# GPU targets, register caps and cheaper arithmetic: time, occupancy and the accuracy paid.
sweep:
  # A target that the GPU cannot run still gives compiler evidence. Every GPU since Ampere runs compute_80.
  target: [compute_80, sm_80, sm_90]
  variant: cuda
  cases:
    - kernel: stencil3d
      size: [200, 650]
      flags: &registers
        nvrtc: ["", "--maxrregcount=24", "--maxrregcount=64"]
    - kernel: nbody
      size: 65536
      flags: *registers
    - kernel: stencil3d
      size: 200
      DENORMAL: [0, 0.5]
      flags: &arithmetic
        nvrtc: ["", "-ftz=true", "-prec-div=false", "-prec-sqrt=false", "--use_fast_math"]
    - kernel: nbody
      size: 65536
      DENORMAL: [0, 0.5]
      flags: *arithmetic
    # The report's own setting: Fortran with OpenACC. gcc has no register cap.
    - kernel: [stencil3d, faces]
      variant: fortran_acc_gpu
      size: [200, 650]
      flags:
        gfortran: ["-O3", "-O3 -ffast-math"]
    # The same question of the CPU, which also gives a machine with no GPU something to time.
    - kernel: stencil3d
      variant: plain
      size: 64
      DENORMAL: [0, 0.5]
      flags: &host
        gcc: ["-O3", "-O3 -ffast-math"]
    - kernel: nbody
      variant: plain
      size: 1024
      DENORMAL: [0, 0.5]
      flags: *host
measure:
  budget: 0.5
  energy: false
