extern "C" __global__ void iterate(float *out, const float *start, float a, float b, int steps, int n) {
    long i = (long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x = start[i];
    for (int step = 0; step < steps; step++)
        x = a * x + b;
    out[i] = x;
}
