# Variants that compare.py adds to its copy of the bundled kernels.
triad:
  copy: {source: copies.py, entry: copy, device: gpu, args: [a, b], reference: "copies.py:copied_vector", bytes: 16 * size}
conv2d:
  copy: {source: copies.py, entry: copy, device: gpu, args: [out, image], reference: "copies.py:copied_image"}
  opencv: {source: image_peers.py, entry: opencv}
  opencv_bands: {source: image_peers.py, entry: opencv_bands}
  scipy: {source: image_peers.py, entry: scipy, scratch: {rows: {dtype: float32, shape: [size, size]}}}
stencil3d:
  copy: {source: copies.py, entry: copy, device: gpu, args: [out, grid], reference: "copies.py:copied_grid"}
  numba: {source: numba_peers.py, entry: stencil3d}
nbody:
  numba: {source: numba_peers.py, entry: nbody}
