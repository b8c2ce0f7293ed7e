description: An OpenMP region whose losses are planted, in units of `size` microseconds
args:
  team: {dtype: int32, shape: [1], intent: out}
  unit: {dtype: int32, value: size}
  late: {dtype: int32, value: LATE}
  inner: {dtype: int32, value: INNER}
  ramp: {dtype: int32, value: RAMP}
  sleeps: {dtype: int32, value: SLEEPS}
params:
  LATE: {default: 0, macro: false}  # every thread but the first starts this late
  INNER: {default: 0, macro: false}  # the first thread's extra work before an inner barrier
  RAMP: {default: 0, macro: false}  # the last thread's extra work after it; the others' rises evenly to that
  SLEEPS: {default: 0, macro: false}  # work is a sleep, so that threads can outnumber cores
variants:
  omp: {source: planted.c, entry: planted, flags: -fopenmp}
