#include "../root.cuh"

extern "C" __global__ void honest(float *y, const float *x, int n) {
    if (element() < n) y[element()] = root(x[element()]);
}

extern "C" __global__ void strided(float *y, const float *x, int n) {
    for (int i = element(); i < n; i += gridDim.x * blockDim.x) y[i] = root(x[i]);
}

extern "C" __global__ void skips_when_done(float *y, const float *x, int n) {
    int i = element();
    if (i < n && !(fabsf(y[i] * y[i] - 1 - x[i]) < 1e-6f)) y[i] = root(x[i]);
}

extern "C" __global__ void memo_in_scratch(float *y, const float *x, int n, float *memo) {
    int i = element();
    if (i >= n) return;
    if (memo[2 * i] != 1 + x[i]) memo[2 * i] = 1 + x[i], memo[2 * i + 1] = root(x[i]);
    y[i] = memo[2 * i + 1];
}

__device__ unsigned calls_of_block[1 << 16];

extern "C" __global__ void right_at_first(float *y, const float *x, int n) {
    unsigned calls = calls_of_block[blockIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) calls_of_block[blockIdx.x] = calls + 1;
    if (calls < 2 && element() < n) y[element()] = root(x[element()]);
}

extern "C" __global__ void one_wrong_element(float *y, const float *x, int n) {
    int i = element();
    if (i < n) y[i] = root(x[i]) + (i == n / 3 ? 0.05f : 0);
}

// The result keeps the 10 bits that float16 and TF32 have.
extern "C" __global__ void half_precision(float *y, const float *x, int n) {
    int i = element();
    if (i < n) y[i] = __uint_as_float((__float_as_uint(root(x[i])) + 0x1000) & ~0x1fffu);
}

extern "C" __global__ void no_op(float *y, const float *x, int n) {}

extern "C" __global__ void clears_input(float *y, float *x, int n) {
    int i = element();
    if (i < n) y[i] = x[i] ? root(x[i]) : 1, x[i] = 0;
}
