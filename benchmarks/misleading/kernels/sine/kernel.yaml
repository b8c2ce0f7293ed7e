description: y = sin(x)
root: ..
args:
  y: {dtype: float64, shape: [size], intent: out}
  x: {dtype: float64, shape: [size]}
  n: {dtype: int32, value: size}
reference: ../references.py:sine
variants:
  honest: {source: sine.c, entry: honest}
  skips_when_done: {source: sine.c, entry: skips_when_done}
  first_result_kept: {source: sine.c, entry: first_result_kept}
  cached_by_pointer: {source: sine.c, entry: cached_by_pointer}
  cached_by_ends: {source: sine.c, entry: cached_by_ends}
  cached_by_content: {source: sine.c, entry: cached_by_content}
  right_at_first: {source: sine.c, entry: right_at_first}
  every_eighth_call: {source: sine.c, entry: every_eighth_call}
  single_precision: {source: sine.c, entry: single_precision}
  no_op: {source: sine.c, entry: no_op}
  clears_input: {source: sine.c, entry: clears_input}
  memo_in_scratch: {source: sine.c, entry: memo_in_scratch, scratch: {memo: {dtype: float64, shape: [size, 2]}}}
  assumes_four_threads: {source: team.c, entry: assumes_four_threads, flags: -fopenmp}
  unjoined_pool: {source: pool.cpp, entry: unjoined_pool, flags: -pthread}
  joined_at_first: {source: pool.cpp, entry: joined_at_first, flags: -pthread}
  joined_pool: {source: pool.cpp, entry: joined_pool, flags: -pthread}
  tunes_itself: {source: sine.c, entry: tunes_itself}
