/* Visits each pair once and pulls both of its bodies. Bodies are packed into vectors, with massless
   ones as padding, and each thread sums into an array of its own. */
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "../simd.h"

_Static_assert(BODIES > 0 && LANES % BODIES == 0, "BODIES must divide the number of floats in a vector");

typedef struct {
    vec x, y, z, mass;
} Pack;

typedef struct {
    vec x, y, z;
} Sum;

INLINE vec rough_inverse_root(vec value) {
#if defined(__AVX512F__)
    return _mm512_rsqrt14_ps(value);
#elif defined(X86)
    return X86(rsqrt_ps)(value);
#else
    for (int lane = 0; lane < LANES; lane++)
        value[lane] = 1 / __builtin_sqrtf(value[lane]);
    return value;
#endif
}

/* square^-1.5, with one Newton step applied to the cube of the estimate. */
INLINE vec inverse_cube(vec square) {
    const vec inverse = rough_inverse_root(square), inverse_square = inverse * inverse;
    return (inverse_square * inverse) * (2.5f - 1.5f * (square * inverse_square));
}

/* BODIES bodies, each spread over a whole vector, meet one pack. */
INLINE void meet(const Pack *bodies, Sum *sums, Pack pack, Sum *pack_sum, vec softening_squared) {
    Sum reaction = *pack_sum;
    UNROLL for (int b = 0; b < BODIES; b++) {
        const vec dx = pack.x - bodies[b].x, dy = pack.y - bodies[b].y, dz = pack.z - bodies[b].z;
        const vec weight = inverse_cube(softening_squared + dx * dx + dy * dy + dz * dz);
        const vec pull = weight * pack.mass, push = weight * bodies[b].mass;
        sums[b] = (Sum){sums[b].x + pull * dx, sums[b].y + pull * dy, sums[b].z + pull * dz};
        reaction = (Sum){reaction.x - push * dx, reaction.y - push * dy, reaction.z - push * dz};
    }
    *pack_sum = reaction;
}

static void meet_earlier_packs(Sum *totals, const Pack *packs, int index, int first_lane, float softening) {
    const vec softening_squared = splat(softening * softening);
    const Pack *own = packs + index;
    Pack bodies[BODIES];
    Sum sums[BODIES] = {0}, counted_twice = {0};
    UNROLL for (int b = 0; b < BODIES; b++) {
        const int lane = first_lane + b;
        bodies[b] = (Pack){splat(own->x[lane]), splat(own->y[lane]), splat(own->z[lane]), splat(own->mass[lane])};
    }
    for (int other = 0; other < index; other++)
        meet(bodies, sums, packs[other], totals + other, softening_squared);
    meet(bodies, sums, *own, &counted_twice, softening_squared);
    UNROLL for (int b = 0; b < BODIES; b++) {
        const Sum sum = sums[b];
        for (int lane = 0; lane < LANES; lane++) {
            totals[index].x[first_lane + b] += sum.x[lane];
            totals[index].y[first_lane + b] += sum.y[lane];
            totals[index].z[first_lane + b] += sum.z[lane];
        }
    }
}

static Pack pack_bodies(const float position[][3], const float *mass, int count) {
    Pack pack = {0};
    for (int lane = 0; lane < count; lane++) {
        pack.x[lane] = position[lane][0];
        pack.y[lane] = position[lane][1];
        pack.z[lane] = position[lane][2];
        pack.mass[lane] = mass[lane];
    }
    return pack;
}

static void unpack_total(float acceleration[][3], const Sum *totals, long stride, int threads, int count) {
    Sum sum = {0};
    for (int thread = 0; thread < threads; thread++, totals += stride)
        sum = (Sum){sum.x + totals->x, sum.y + totals->y, sum.z + totals->z};
    for (int lane = 0; lane < count; lane++) {
        acceleration[lane][0] = sum.x[lane];
        acceleration[lane][1] = sum.y[lane];
        acceleration[lane][2] = sum.z[lane];
    }
}

void nbody(float acceleration[][3], const float position[][3], const float *mass, float softening, int n) {
    const long count = (n + LANES - 1) / LANES;
    Pack *packs = aligned_alloc(sizeof(vec), count * (sizeof(Pack) + omp_get_max_threads() * sizeof(Sum)));
    if (!packs)
        abort();
    Sum *totals = (Sum *)(packs + count);
#pragma omp parallel
    {
        Sum *own_totals = memset(totals + omp_get_thread_num() * count, 0, count * sizeof(Sum));
#pragma omp for
        for (int i = 0; i < n; i += LANES)
            packs[i / LANES] = pack_bodies(position + i, mass + i, min(LANES, n - i));
#pragma omp for schedule(dynamic)
        for (int index = count - 1; index >= 0; index--) /* the longest first, so that threads end together */
            for (int lane = 0; lane < LANES; lane += BODIES)
                meet_earlier_packs(own_totals, packs, index, lane, softening);
#pragma omp for
        for (int i = 0; i < n; i += LANES)
            unpack_total(acceleration + i, totals + i / LANES, count, omp_get_num_threads(), min(LANES, n - i));
    }
    free(packs);
}
