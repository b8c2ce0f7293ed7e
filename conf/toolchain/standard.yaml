gcc: {cc: gcc, cxx: g++, fc: gfortran, install: "apt install gcc g++ gfortran"}
gfortran: {extends: gcc, fc: gfortran, install: "apt install gfortran"}
clang: {cc: clang, cxx: clang++, install: "apt install clang libomp-dev"}
icpx: {cc: icx, cxx: icpx, install: "conda install -c conda-forge dpcpp_linux-64 intel-opencl-rt"}
nvrtc: {kind: nvrtc, install: "install this package with its cuda12 or cuda13 extra"}
nvcc: {kind: nvcc, cc: nvcc, cxx: nvcc, install: "install the CUDA Toolkit, or conda install -c conda-forge cuda-nvcc"}
opencl: {kind: opencl, install: "install this package with its opencl extra"}
python: {kind: python}
