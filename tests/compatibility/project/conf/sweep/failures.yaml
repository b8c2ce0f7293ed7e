kernel: ./matvec
variant: [plain, numpy, wrong, crashing, hanging, broken, cuda]
size: 256
params: {SCALE: 0.5, MODE: fast}
