# What debug information costs a convolution, on the host and on the device, against lost optimisation.
sweep:
  kernel: conv2d
  cases:
    - variant: plain
      size: 512
      flags:
        gcc: &host ["-O2", "-O2 -g", "-O0", "-g"]
        clang: *host
        icpx: *host
    - variant: sycl
      size: 256
      flags:
        icpx: ["-O2", "-O2 -Xarch_host -g", "-O2 -Xarch_device -g", "-O2 -g"]
    # Unoptimised SYCL is so slow that it needs a small image.
    - variant: sycl
      size: 64
      flags:
        icpx: ["-O2", "-O2 -Xarch_host -g", "-O2 -Xarch_device -g", "-O2 -g", "-g"]
    - variant: cuda
      size: 2560
      flags:
        nvcc: ["", "-g", "-lineinfo", "-G -dopt=on", "-G"]
        nvrtc: ["", "-lineinfo", "-G --dopt=on", "-G"]
measure:
  energy: false
