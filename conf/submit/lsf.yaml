# The whole run goes into the LSF queue as one job.
kind: lsf
