# Every released key of a sweep.
name: all-keys
kernel: ./everything
variant: [host, launched, twice, device_entry, timed, regions]
size: {start: 16, stop: 64, factor: 2}
device: [epyc, h100]
toolchain: [site, nvrtc, nvcc]
flags: {site: ["-O2", "-O3"], nvrtc: [""], nvcc: [""]}
toggles: {site: [-g]}
threads: {start: 1, stop: 2, step: 1}
ranks: [1, 2]
target: sm_90
params: {TILE: [4, 8]}
env: {OMP_SCHEDULE: static}
cases: [{size: 16}, {size: 32, DEPTH: 3}]
where: ["threads * ranks < 4"]
baseline: {threads: 1}
