kernel: ./stream
size: 100000
flags: ["-O0", "-O2"]
