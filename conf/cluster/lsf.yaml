# Workers are LSF jobs, with a pool for each device class.
kind: lsf
