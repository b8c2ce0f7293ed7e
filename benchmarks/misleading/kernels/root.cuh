// Far more of Newton's steps than it needs, so that a call lasts some hundred microseconds.
__device__ inline float root(float x) {
    float y = 1;
    for (int step = 0; step < 1024; step++) y = 0.5f * (y + (1 + x) / y);
    return y;
}

__device__ inline int element() { return blockIdx.x * blockDim.x + threadIdx.x; }
