# Inside your own batch job: one worker on each of its nodes.
kind: allocation
