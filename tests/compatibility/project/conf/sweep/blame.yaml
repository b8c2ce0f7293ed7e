kernel: ./matvec
variant: plain
size: 1024
flags: ["-O3", "-O3 -g -ffast-math -fno-plt"]
