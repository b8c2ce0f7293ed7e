import cupy


def add2d(c, a, b, width, height, stride):
    cupy.add(a, b, out=c)
