#define RADIUS 4

// The two cells at distance `r` along one axis. Cells outside the grid count as zero.
static float pair(__global const float *cell, int at, int r, int n, long step) {
    return (at >= r ? cell[-r * step] : 0) + (at + r < n ? cell[r * step] : 0);
}

__kernel void stencil3d(__global float *out, __global const float *grid, __global const float *weights, int n) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x >= n || y >= n)
        return;
    long row = n, plane = row * n, at = z * plane + y * row + x;
    __global const float *cell = grid + at;
    float sum = weights[0] * cell[0];
    for (int r = 1; r <= RADIUS; r++)
        sum += weights[r] * (pair(cell, x, r, n, 1) + pair(cell, y, r, n, row) + pair(cell, z, r, n, plane));
    out[at] = sum;
}
