kernel: ./matvec
variant: [plain, cuda, cupy]
size: 65536
toolchain: [gcc, nvrtc]
flags: {gcc: ["-O2"]}
target: [sm_90, compute_80]
baseline: {variant: plain}
