# Workers are PBS jobs, with a pool for each device class.
kind: pbs
