/* Both passes in one sweep over the image. A thread walks down a strip of TILE_X columns and keeps
   the last few row-filtered lines in a ring that stays in the cache. */
#include <omp.h>
#include <string.h>

#include "../simd.h"

#define RADIUS 8
#define TAPS (2 * RADIUS + 1)
#define CHAINS 8                     /* independent sums, which hide the latency of an FMA */
#define SPAN (CHAINS * LANES)        /* pixels per step of the row pass */
#define ROWS (CHAINS * LANES / LINE) /* rows per step of the column pass, each one cache line wide */
#define RING (2 * RADIUS + ROWS)
#define PITCH ((TILE_X + SPAN - 1) / SPAN * SPAN + LINE) /* the extra line spreads rows over cache sets */

_Static_assert(TILE_X > 0 && TILE_X % LINE == 0 && TILE_X <= 16384,
               "TILE_X must be a multiple of 16, up to 16384");

INLINE void filter_span(float *to, const float *from, const float *weights) {
    vec sum[CHAINS] = {0};
    for (int k = 0; k < TAPS; k++) {
        UNROLL for (int v = 0; v < CHAINS; v++)
            sum[v] += weights[k] * load(from + k + v * LANES);
    }
    UNROLL for (int v = 0; v < CHAINS; v++)
        store(to + v * LANES, sum[v]);
}

static void filter_row(float *to, const float *row, const float *weights, int left, int right, int width) {
    for (int x = left; x < right; x += SPAN) {
        const float *from = row + x - RADIUS;
        float padded[SPAN + 2 * RADIUS];
        UNROLL for (int line = 0; line < SPAN; line += LINE) /* hardware prefetching stops at each page */
            __builtin_prefetch(row + width + x + line, 0, 2);
        if (x < RADIUS || x + SPAN + RADIUS > width) {
            const int first = max(x - RADIUS, 0), end = min(x + SPAN + RADIUS, width);
            memset(padded, 0, sizeof padded);
            memcpy(padded + first - (x - RADIUS), row + first, (end - first) * sizeof(float));
            from = padded;
        }
        filter_span(to + x - left, from, weights);
    }
}

/* Writes ROWS rows of one cache line each. Every line that is loaded serves all of them. */
INLINE void filter_block(float *to, long stride, float *const *lines, int x, const float *weights,
                         int streaming) {
    vec sum[ROWS][LINE / LANES] = {0};
    UNROLL for (int line = 0; line < RING; line++) {
        UNROLL for (int v = 0; v < LINE / LANES; v++) {
            const vec value = load(lines[line] + x + v * LANES);
            UNROLL for (int y = 0; y < ROWS; y++)
                if (line >= y && line < y + TAPS)
                    sum[y][v] += weights[line - y] * value;
        }
    }
    UNROLL for (int y = 0; y < ROWS; y++) {
        UNROLL for (int v = 0; v < LINE / LANES; v++)
            put(to + y * stride + v * LANES, sum[y][v], streaming);
    }
}

static void filter_columns(float *to, long stride, float *const *lines, const float *weights, int columns,
                           int rows, int streaming) {
    for (int x = 0; x < columns; x += LINE) {
        float partial[ROWS][LINE];
        const int whole = rows == ROWS && x + LINE <= columns;
        filter_block(whole ? to + x : partial[0], whole ? stride : LINE, lines, x, weights, whole && streaming);
        for (int y = 0; !whole && y < rows; y++)
            memcpy(to + y * stride + x, partial[y], min(LINE, columns - x) * sizeof(float));
    }
}

static void filter_strip(float *out, const float *image, const float *weights, int width, int height,
                         int left, int top, int bottom) {
    const int right = min(left + TILE_X, width);
    const int streaming = width % LINE == 0 && exceeds_cache(2 * sizeof(float) * width * height);
    _Alignas(64) float ring[RING][PITCH];
    long next = top - RADIUS;
    for (long y = top; y < bottom; y += ROWS) {
        for (; next < y + ROWS + RADIUS; next++) {
            float *line = ring[(next + RADIUS) % RING];
            if (next >= 0 && next < height)
                filter_row(line, image + next * width, weights, left, right, width);
            else
                memset(line, 0, (right - left + LINE) * sizeof(float));
        }
        float *lines[RING];
        for (int line = 0; line < RING; line++)
            lines[line] = ring[(y + line) % RING];
        filter_columns(out + y * width + left, width, lines, weights, right - left, min(ROWS, bottom - y),
                       streaming);
    }
}

void conv2d(float *out, const float *image, const float *weights, int width, int height) {
#pragma omp parallel
    {
        const long thread = omp_get_thread_num(), threads = omp_get_num_threads();
        const int top = height * thread / threads, bottom = height * (thread + 1) / threads;
        for (int left = 0; left < width; left += TILE_X)
            filter_strip(out, image, weights, width, height, left, top, bottom);
        finish_streaming();
    }
}
