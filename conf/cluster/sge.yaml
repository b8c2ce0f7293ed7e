# Workers are Grid Engine jobs, with a pool for each device class.
kind: sge
