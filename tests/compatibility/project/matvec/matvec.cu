extern "C" __global__ void matvec(float *y, const float *a, const float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float sum = 0;
    for (int k = 0; k < 64; k++) sum += a[64 * i + k] * x[k];
    y[i] = sum;
}
