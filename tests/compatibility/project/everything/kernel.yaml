# Every released key of a manifest. It is planned, never built.
description: Every key
root: ..
args:
  y: {dtype: float32, shape: [size], intent: inout, fill: 0}
  a: {dtype: float32, shape: [size, 64], pitch: 64, order: C, init: "../matvec/matvec.py:reference"}
  n: {dtype: int32, value: size}
params:
  BLOCK: {default: 128, variants: [launched], macro: false}
  TILE: {default: {host: 4}}
  DEPTH: 2
flops: 128 * size
bytes: 260 * size
items: {count: size, unit: row}
reference: ../matvec/matvec.py:reference
tolerance: 1e-5
variants:
  host:
    source: [../matvec/matvec.c]
    entry: matvec
    flags: {gcc: -fopenmp}
    link: -lm
    toolchain: gcc
    device: cpu
    args: [y, a, n, tmp]
    scratch: {tmp: {dtype: float64, shape: [size]}}
    flops: size
    bytes: size
    items: {count: size}
    tolerance: 1e-3
    reference: ../matvec/matvec.py:reference
  launched: {source: ../matvec/matvec.cu, entry: matvec, grid: [size], block: [BLOCK], shared_bytes: 4 * BLOCK}
  twice:
    source: ../matvec/matvec.cu
    launches:
      - {entry: matvec, grid: [size], block: [32], shared_bytes: 0, args: [y, a, n]}
      - {entry: matvec, grid: [size], block: [64]}
  device_entry: {source: ../matvec/matvec.cu, entry: matvec, memory: device}
  timed:
    root: ..
    clean: [make, clean]
    build: [[make, "CC={cc}", "CFLAGS={flags}"], [make, install]]
    run: [mpirun, -n, "{ranks}", ./app, "{threads}"]
    stdin: "{size}"
    time: {regex: 'took (\S+)', unit: ms, take: max}
    expect: done
    output: {sum: {regex: 'sum (\S+)', tolerance: 1e-3}}
  regions:
    run: ./app
    regions:
      copy: {regex: 'copy (\S+)', flops: size, bytes: size, items: {count: size, unit: cell}}
