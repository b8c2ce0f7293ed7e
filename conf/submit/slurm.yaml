# The whole run goes into the Slurm queue as one job.
kind: slurm
