extern "C" __global__ void triad(double *a, const double *b, const double *c, long n) {
    long i = (long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        a[i] = b[i] + 3 * c[i];
}
