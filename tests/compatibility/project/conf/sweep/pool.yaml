kernel: ./matvec
variant: cuda
device: h100
size: [16384, 65536, 262144, 1048576]
flags: {nvrtc: ["", "-G"]}
params: {BLOCK: [64, 256]}
