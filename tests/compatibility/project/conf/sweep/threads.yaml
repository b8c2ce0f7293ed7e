kernel: ./matvec
variant: omp
size: 8192
flags: -O2
threads: [1, 2]
env: {OMP_SCHEDULE: [static, guided]}
baseline: {threads: 1}
