extern "C" __global__ void triad(double *a, const double *b, const double *c, long n, long) {
    long i = (long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] = b[i] + 3 * c[i];
}

extern "C" __global__ void chain(double *a, const double *b, const double *c, long n, long passes) {
    long i = (long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    double x = c[i];
    for (long pass = 0; pass < passes; pass++) x = 0.5 * x + b[i];
    a[i] = x;
}
