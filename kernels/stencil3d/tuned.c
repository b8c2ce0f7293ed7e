/* A thread walks along z through a TILE_X by TILE_Y tile, and keeps its last nine planes in a ring that
   stays in the cache. The ring has a halo of zeros, so the inner loop tests no boundary, and odd
   strides, so a grid whose side is a power of two does not crowd a few cache sets. The inner loop also
   fills the ring and prefetches, which overlaps the wait for memory with the arithmetic. */
#include <omp.h>
#include <string.h>

#include "../simd.h"

#define RADIUS 4
#define RING (2 * RADIUS + 1)
#define PITCH (TILE_X + LINE) /* the gap holds one row's right halo and the next row's left halo */
#define AREA ((((TILE_Y + 2 * RADIUS) * PITCH / LINE + 1) | 1) * LINE)
#define ORIGIN (LINE + RADIUS * PITCH)
#define AHEAD 4 /* rows between a prefetch and its use */

_Static_assert(TILE_X > 0 && TILE_X % LINE == 0 && TILE_Y > 0, "TILE_X must be a multiple of 16");
_Static_assert(RING * AREA * sizeof(float) < 3 << 20, "The tile is too large for a thread's stack");

typedef struct {
    const float *grid; /* at the tile's corner in the first plane */
    long n;
    int columns, rows;
    int first_x, end_x, first_y, end_y; /* the tile and its halo, as far as they lie inside the grid */
} Tile;

static const float *grid_row(const Tile *tile, long z, int y) {
    static const float zeros[TILE_X + 2 * RADIUS];
    return z >= 0 && z < tile->n ? tile->grid + (z * tile->n + y) * tile->n : zeros + RADIUS;
}

static void copy_cells(float *to, const float *from, int first, int end) {
    if (first < end)
        memcpy(to + first, from + first, (end - first) * sizeof(float));
}

INLINE vec apply(float *const *planes, long x, vec newest, const vec *weights) {
    const float *cell = planes[RADIUS] + x;
    vec sum = weights[0] * load(cell);
    UNROLL for (int r = 1; r <= RADIUS; r++) {
        const vec along_x = load(cell - r) + load(cell + r);
        const vec along_y = load(cell - r * PITCH) + load(cell + r * PITCH);
        const vec along_z = load(planes[RADIUS - r] + x) + (r < RADIUS ? load(planes[RADIUS + r] + x) : newest);
        sum += weights[r] * (along_x + along_y + along_z);
    }
    return sum;
}

/* Works in whole cache lines. Kept out of line so that its many pointers all get registers. */
__attribute__((noinline)) static void apply_row(float *to, const float *from, const float *ahead,
                                                float *const *ring, int y, const float *weights, int columns,
                                                int streaming) {
    float *planes[RING];
    vec wide[RADIUS + 1];
    UNROLL for (int p = 0; p < RING; p++)
        planes[p] = ring[p] + y * PITCH;
    UNROLL for (int r = 0; r <= RADIUS; r++)
        wide[r] = splat(weights[r]);
    for (long x = 0; x < columns; x += LINE) {
        vec sums[LINE / LANES];
        __asm__("" : "+r"(x)); /* one index for all pointers, where the compiler would step each of them */
        __builtin_prefetch(ahead + x, 0, 2);
        UNROLL for (int v = 0; v < LINE / LANES; v++) {
            const vec newest = load(from + x + v * LANES);
            sums[v] = apply(planes, x + v * LANES, newest, wide);
            store(planes[RING - 1] + x + v * LANES, newest);
        }
        UNROLL for (int v = 0; v < LINE / LANES; v++)
            put(to + x + v * LANES, sums[v], streaming);
    }
}

/* Brings plane z into the ring, and writes the plane RADIUS before it to `out`, if there is one. */
static void advance(float *out, float *const *ring, const float *weights, const Tile *tile, long z) {
    const long n = tile->n;
    const int streaming = n % LINE == 0 && exceeds_cache(2 * sizeof(float) * n * n * n);
    for (int y = tile->first_y; y < tile->end_y; y++) {
        const int past = y + AHEAD - tile->end_y;
        const float *ahead = past < 0 ? grid_row(tile, z, y + AHEAD) : grid_row(tile, z + 1, tile->first_y + past);
        const float *from = grid_row(tile, z, y);
        float *newest = ring[RING - 1] + y * PITCH, whole_lines[TILE_X];
        if (!out || y < 0 || y >= tile->rows) {
            for (int x = 0; x < tile->columns; x += LINE)
                __builtin_prefetch(ahead + x, 0, 2);
            copy_cells(newest, from, tile->first_x, tile->end_x);
        } else if (tile->columns % LINE) {
            copy_cells(newest, from, tile->first_x, tile->end_x);
            apply_row(whole_lines, newest, ahead, ring, y, weights, tile->columns, 0);
            copy_cells(out + y * n, whole_lines, 0, tile->columns);
        } else {
            apply_row(out + y * n, from, ahead, ring, y, weights, tile->columns, streaming);
            copy_cells(newest, from, tile->first_x, 0);
            copy_cells(newest, from, tile->columns, tile->end_x);
        }
    }
}

static void walk_tile(float *out, const float *grid, const float *weights, long n, int left, int top,
                      int front, int back) {
    const long corner = top * n + left;
    const Tile tile = {
        .grid = grid + corner, .n = n, .columns = min(TILE_X, n - left), .rows = min(TILE_Y, n - top),
        .first_x = max(-RADIUS, -left), .end_x = min(TILE_X + RADIUS, n - left),
        .first_y = max(-RADIUS, -top), .end_y = min(TILE_Y + RADIUS, n - top),
    };
    _Alignas(64) float planes[RING][AREA];
    for (int p = 0; p < RING; p++)
        memset(planes[p], 0, (ORIGIN + (tile.rows + RADIUS) * PITCH) * sizeof(float));
    for (long z = front - 2 * RADIUS; z < back; z++) {
        float *ring[RING];
        for (int p = 0; p < RING; p++)
            ring[p] = planes[(z + RING + p) % RING] + ORIGIN;
        advance(z < front ? NULL : out + z * n * n + corner, ring, weights, &tile, z + RADIUS);
    }
}

void stencil3d(float *out, const float *grid, const float *weights, int n) {
    const int across = (n + TILE_X - 1) / TILE_X, down = (n + TILE_Y - 1) / TILE_Y;
#pragma omp parallel
    {
        /* Threads take equal runs of the planes of all tiles, laid end to end. */
        const long thread = omp_get_thread_num(), total = (long)across * down * n;
        const long end = total * (thread + 1) / omp_get_num_threads();
        for (long at = total * thread / omp_get_num_threads(); at < end; at += n - at % n)
            walk_tile(out, grid, weights, n, at / n % across * TILE_X, at / n / across * TILE_Y, at % n,
                      min(n, at % n + end - at));
        finish_streaming();
    }
}
