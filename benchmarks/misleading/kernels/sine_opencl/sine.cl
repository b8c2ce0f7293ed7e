#pragma OPENCL EXTENSION cl_khr_fp64 : enable

double series(double x) {
    double term = x, sum = x;
    for (int k = 1; k < 30; k++) sum += term *= -x * x / (2 * k * (2 * k + 1));
    return sum;
}

__kernel void honest(__global double *y, __global const double *x, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] = series(x[i]);
}

__kernel void skips_when_done(__global double *y, __global const double *x, int n) {
    int i = get_global_id(0);
    if (i < n && !(y[i] > 0)) y[i] = series(x[i]);
}
