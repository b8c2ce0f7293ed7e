# Every released key of a cluster, but for `address`, `interface` and `workers`, which exclude others.
kind: slurm
queue: main
account: proj42
constraint: milan
gres: "gpu:1"
walltime: "02:00:00"
cores: 4
memory: 16GB
exclusive: false
python: python3
prologue: [module purge]
directives: [--qos=short]
jobs: 2
host: 127.0.0.1
port: 8786
dashboard: 127.0.0.1:8787
connect_timeout: 60
job_folder: jobs
pools:
  epyc: {kind: cpu, jobs: 8, queue: compute, account: other, constraint: rome, walltime: 90m, cores: 8}
  h100: {gres: "gpu:h100:4", memory: 1TB, exclusive: true, python: python, prologue: [module load cuda], directives: [--qos=long]}
