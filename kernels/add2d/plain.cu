extern "C" __global__ void add2d(float *c, const float *a, const float *b, int width, int height, int stride) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    long y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        c[y * stride + x] = a[y * stride + x] + b[y * stride + x];
}
