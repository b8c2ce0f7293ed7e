import cupy


def matmul(c, a, b, m, n, k):
    cupy.matmul(a, b, out=c)
