#define RADIUS 8

extern "C" __global__ void filter_rows(float *rows, const float *image, const float *weights, int width,
                                       int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float sum = 0;
    for (int k = -RADIUS; k <= RADIUS; k++)
        if (x + k >= 0 && x + k < width)
            sum += weights[RADIUS + k] * image[(long)y * width + x + k];
    rows[(long)y * width + x] = sum;
}

extern "C" __global__ void filter_columns(float *out, const float *rows, const float *weights, int width,
                                          int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float sum = 0;
    for (int k = -RADIUS; k <= RADIUS; k++)
        if (y + k >= 0 && y + k < height)
            sum += weights[RADIUS + k] * rows[(long)(y + k) * width + x];
    out[(long)y * width + x] = sum;
}
