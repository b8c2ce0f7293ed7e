# What optimisation and debug flags do to two kernels, on the CPU and the GPU.
kernel: [add2d, conv2d]
variant: [plain, tuned, cuda, cupy]
size: [64, 128, 256, 512, 1024]
flags:
  gcc: ["-O2", "-O2 -g", "-O0 -g", "-O3", "-O3 -march=native"]
  nvrtc: ["", "-lineinfo", "-G", "--use_fast_math", "--maxrregcount=24"]
