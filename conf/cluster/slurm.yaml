# Workers are Slurm jobs, with a pool for each device class.
kind: slurm
