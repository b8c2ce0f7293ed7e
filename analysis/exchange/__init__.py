"""Results in other tools' formats: out of a run, and into a new one."""
