#define RADIUS 4

void stencil3d(float *out, const float *grid, const float *weights, int n) {
    const long row = n, plane = row * n;
    for (int z = 0; z < n; z++)
        for (int y = 0; y < n; y++)
            for (int x = 0; x < n; x++) {
                const long i = z * plane + y * row + x;
                float sum = weights[0] * grid[i];
                for (int r = 1; r <= RADIUS; r++) {
                    float ring = 0;
                    if (x - r >= 0) ring += grid[i - r];
                    if (x + r < n) ring += grid[i + r];
                    if (y - r >= 0) ring += grid[i - r * row];
                    if (y + r < n) ring += grid[i + r * row];
                    if (z - r >= 0) ring += grid[i - r * plane];
                    if (z + r < n) ring += grid[i + r * plane];
                    sum += weights[r] * ring;
                }
                out[i] = sum;
            }
}
