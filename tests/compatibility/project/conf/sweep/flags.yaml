kernel: ./matvec
variant: plain
size: {start: 256, stop: 4096, factor: 2}
flags: ["-O0", "-O2", "-O2 -g"]
