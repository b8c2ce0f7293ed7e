# The whole run goes into the Grid Engine queue as one job.
kind: sge
