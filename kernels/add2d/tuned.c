#include "../simd.h"

INLINE void add_row(float *c, const float *a, const float *b, int width, int streaming) {
    int x = 0;
    for (; x + LINE <= width; x += LINE) {
        UNROLL for (int v = 0; v < LINE; v += LANES)
            put(c + x + v, load(a + x + v) + load(b + x + v), streaming);
    }
    for (; x < width; x++)
        c[x] = a[x] + b[x];
}

void add2d(float *c, const float *a, const float *b, int width, int height, int stride) {
    const int streaming = stride % LINE == 0 && exceeds_cache(3 * sizeof(float) * width * height);
#pragma omp parallel
    {
#pragma omp for schedule(static) nowait
        for (long y = 0; y < height; y++) {
            const long row = y * stride;
            if (streaming)
                add_row(c + row, a + row, b + row, width, 1);
            else
                add_row(c + row, a + row, b + row, width, 0);
        }
        finish_streaming();
    }
}
