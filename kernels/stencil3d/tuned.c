/* A thread walks along z through a TILE_X by TILE_Y tile, and copies each plane into a ring that stays
   in the cache. The copies have a halo of zeros, so the inner loop tests no boundary, and odd strides,
   so a grid whose side is a power of two does not crowd a few cache sets. */
#include <omp.h>
#include <string.h>

#include "../simd.h"

#define RADIUS 4
#ifndef PLANES
#define PLANES 2 /* computed together, to share the loads along z */
#endif
#define RING (2 * RADIUS + PLANES)
#define PITCH (TILE_X + LINE) /* the gap holds one row's right halo and the next row's left halo */
#define AREA (((TILE_Y + 2 * RADIUS) * PITCH / LINE + 1 | 1) * LINE)
#define ORIGIN (LINE + RADIUS * PITCH)

_Static_assert(TILE_X > 0 && TILE_X % LINE == 0 && TILE_Y > 0, "TILE_X must be a multiple of 16");
_Static_assert(RING * AREA * sizeof(float) < 3 << 20, "The tile is too large for a thread's stack");

typedef struct {
    int n, left, top, columns, rows, streaming;
} Tile;

/* Cells outside the grid are never written within a plane, and keep the zeros that the ring starts with. */
static void copy_plane(float *to, const float *grid, Tile tile, long z) {
    const int n = tile.n, first = max(-RADIUS, -tile.left), end = min(TILE_X + RADIUS, n - tile.left);
    for (int y = max(-RADIUS, -tile.top); y < min(TILE_Y + RADIUS, n - tile.top); y++)
        if (z >= 0 && z < n)
            memcpy(to + y * PITCH + first, grid + (z * n + tile.top + y) * n + tile.left + first,
                   (end - first) * sizeof(float));
        else
            memset(to + y * PITCH + first, 0, (end - first) * sizeof(float));
}

INLINE vec apply(const float *cell, const vec *along_z, const vec *weights) {
    vec sum = weights[0] * along_z[0];
    UNROLL for (int r = 1; r <= RADIUS; r++)
        sum += weights[r] * ((load(cell - r) + load(cell + r)) + (along_z[-r] + along_z[r]) +
                             (load(cell - r * PITCH) + load(cell + r * PITCH)));
    return sum;
}

/* Writes one cache line in each of PLANES planes. */
INLINE void apply_line(float *to, long stride, float *const *planes, int at, const vec *weights,
                       int streaming) {
    vec sums[PLANES][LINE / LANES];
    UNROLL for (int v = 0; v < LINE / LANES; v++) {
        vec along_z[RING];
        UNROLL for (int p = 0; p < RING; p++)
            along_z[p] = load(planes[p] + at + v * LANES);
        UNROLL for (int p = 0; p < PLANES; p++)
            sums[p][v] = apply(planes[RADIUS + p] + at + v * LANES, along_z + RADIUS + p, weights);
    }
    UNROLL for (int p = 0; p < PLANES; p++) {
        UNROLL for (int v = 0; v < LINE / LANES; v++)
            put(to + p * stride + v * LANES, sums[p][v], streaming);
    }
}

/* `ahead` is what the next step will copy. Asking for it now overlaps memory with arithmetic. */
static void apply_planes(float *out, const float *ahead, float *const *planes, const float *weights,
                         Tile tile, int count) {
    const long area = (long)tile.n * tile.n;
    vec wide[RADIUS + 1];
    UNROLL for (int r = 0; r <= RADIUS; r++)
        wide[r] = splat(weights[r]);
    for (long y = 0; y < tile.rows; y++)
        for (int x = 0; x < tile.columns; x += LINE) {
            float *to = out + y * tile.n + x, partial[PLANES][LINE];
#ifndef NOPF
            UNROLL for (int p = 0; p < PLANES; p++)
                __builtin_prefetch(ahead + p * area + y * tile.n + x, 0, 2);
#endif
            if (count == PLANES && x + LINE <= tile.columns) {
                apply_line(to, area, planes, y * PITCH + x, wide, tile.streaming);
                continue;
            }
            apply_line(partial[0], LINE, planes, y * PITCH + x, wide, 0);
            for (int p = 0; p < count; p++)
                memcpy(to + p * area, partial[p], min(LINE, tile.columns - x) * sizeof(float));
        }
}

static void walk_tile(float *out, const float *grid, const float *weights, Tile tile, int front, int back) {
    const long n = tile.n, corner = tile.top * n + tile.left;
    _Alignas(64) float ring[RING][AREA];
    for (int p = 0; p < RING; p++)
        memset(ring[p], 0, (ORIGIN + (tile.rows + RADIUS) * PITCH) * sizeof(float));
    long next = front - RADIUS;
    for (long z = front; z < back; z += PLANES) {
        for (; next < z + PLANES + RADIUS; next++)
            copy_plane(ring[(next + RADIUS) % RING] + ORIGIN, grid, tile, next);
        float *planes[RING];
        for (int p = 0; p < RING; p++)
            planes[p] = ring[(z + p) % RING] + ORIGIN;
        apply_planes(out + z * n * n + corner, grid + max(0, min(next, n - PLANES)) * n * n + corner, planes,
                     weights, tile, min(PLANES, back - z));
    }
}

void stencil3d(float *out, const float *grid, const float *weights, int n) {
    const int across = (n + TILE_X - 1) / TILE_X, down = (n + TILE_Y - 1) / TILE_Y;
    const int streaming = n % LINE == 0 && exceeds_cache(2 * sizeof(float) * n * n * n);
#pragma omp parallel
    {
        /* Threads take equal runs of the planes of all tiles, laid end to end. */
        const long thread = omp_get_thread_num(), total = (long)across * down * n;
        const long end = total * (thread + 1) / omp_get_num_threads();
        for (long at = total * thread / omp_get_num_threads(); at < end; at += n - at % n) {
            const int left = at / n % across * TILE_X, top = at / n / across * TILE_Y, front = at % n;
            const Tile tile = {n, left, top, min(TILE_X, n - left), min(TILE_Y, n - top), streaming};
            walk_tile(out, grid, weights, tile, front, min(n, front + end - at));
        }
        finish_streaming();
    }
}
