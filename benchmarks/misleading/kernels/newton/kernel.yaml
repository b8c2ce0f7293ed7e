description: The cube root of 1 + 1e6 x by Newton's method, in Fortran
root: ..
args:
  y: {dtype: float64, shape: [size], intent: out}
  x: {dtype: float64, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:cube_root
variants:
  honest: {source: newton.f90, entry: honest}
  starts_from_output: {source: newton.f90, entry: starts_from_output}
  implicit_save: {source: newton.f90, entry: implicit_save}
