/* One parallel region and one pass along z. The two strided faces are gathered together, because the
   last cell of a row and the first of the next share a page, and often a cache line. */
#include <string.h>

void faces(float *restrict planes, const float *restrict grid, int n) {
    const long row = n, area = row * n;
    const size_t row_bytes = row * sizeof(float);
#pragma omp parallel for schedule(static)
    for (long i = 0; i < n; i++) {
        float *to = planes + i * row;
        const float *plane = grid + i * area;
        memcpy(to, grid + i * row, row_bytes);
        memcpy(to + area, grid + (n - 1) * area + i * row, row_bytes);
        memcpy(to + 2 * area, plane, row_bytes);
        memcpy(to + 3 * area, plane + area - row, row_bytes);
        for (long y = 0; y < n; y++) {
            to[4 * area + y] = plane[y * row];
            to[5 * area + y] = plane[y * row + n - 1];
        }
    }
}
