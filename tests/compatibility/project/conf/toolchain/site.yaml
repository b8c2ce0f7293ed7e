site: {kind: host, cc: gcc, cxx: g++, fc: gfortran, modules: [gcc/13], env: {LANG: C}, extends: gcc, install: ask}
