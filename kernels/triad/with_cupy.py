import cupy

fused = cupy.ElementwiseKernel("float64 b, float64 c", "float64 a", "a = b + 3 * c", "triad")


def triad(a, b, c, n):
    fused(b, c, a)
