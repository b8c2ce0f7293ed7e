#define RADIUS 4

extern "C" __global__ void stencil3d(float *out, const float *grid, const float *weights, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z;
    if (x >= n || y >= n)
        return;
    long row = n, plane = row * n;
    const float *cell = grid + z * plane + y * row + x;
    float sum = weights[0] * cell[0];
    for (int r = 1; r <= RADIUS; r++)
        sum += weights[r] * ((x >= r ? cell[-r] : 0) + (x + r < n ? cell[r] : 0) +
                             (y >= r ? cell[-r * row] : 0) + (y + r < n ? cell[r * row] : 0) +
                             (z >= r ? cell[-r * plane] : 0) + (z + r < n ? cell[r * plane] : 0));
    out[z * plane + y * row + x] = sum;
}
