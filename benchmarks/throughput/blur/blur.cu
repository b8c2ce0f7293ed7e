// The mean of each pixel's 3 × 3 neighbourhood, with wrap-around. The macros' names are Kernel Tuner's.
extern "C" __global__ void blur(float *out, const float *image, int n) {
    int x = blockIdx.x * block_size_x + threadIdx.x, y = blockIdx.y * block_size_y + threadIdx.y;
    if (x >= n || y >= n) return;
    float sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) sum += image[(y + dy + n) % n * n + (x + dx + n) % n];
    out[y * n + x] = sum / 9;
}
