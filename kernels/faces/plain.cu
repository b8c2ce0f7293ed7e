extern "C" __global__ void faces(float *planes, const float *grid, int n) {
    long j = blockIdx.x * blockDim.x + threadIdx.x;
    long i = blockIdx.y * blockDim.y + threadIdx.y;
    long face = blockIdx.z, last = n - 1;
    if (i >= n || j >= n)
        return;
    float *to = planes + (face * n + i) * n + j;
    switch (face) {
    case 0: *to = grid[i * n + j]; break;
    case 1: *to = grid[(last * n + i) * n + j]; break;
    case 2: *to = grid[i * n * n + j]; break;
    case 3: *to = grid[(i * n + last) * n + j]; break;
    case 4: *to = grid[(i * n + j) * n]; break;
    case 5: *to = grid[(i * n + j) * n + last]; break;
    }
}
