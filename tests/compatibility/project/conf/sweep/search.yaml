kernel: ./matvec
variant: plain
size: 1024
flags: ["-O1", "-O3"]
toggles: [-funroll-loops, -ffast-math]
