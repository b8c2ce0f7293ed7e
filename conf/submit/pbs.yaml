# The whole run goes into the PBS queue as one job.
kind: pbs
