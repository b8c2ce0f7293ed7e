/* The work of one body, for the variants that differ only in how they hand bodies to threads. */
#pragma once

#ifdef SYCL_LANGUAGE_VERSION
#define SQRT sycl::sqrt
#else
#include <math.h>
#define SQRT sqrtf
#endif

typedef struct {
    float x, y, z;
} Vector;

/* The acceleration at `here` that the first `count` bodies cause. */
static inline Vector pull_on(Vector here, const Vector *position, const float *mass, float softening,
                             int count) {
    Vector sum = {0, 0, 0};
    for (int j = 0; j < count; j++) {
        const Vector d = {position[j].x - here.x, position[j].y - here.y, position[j].z - here.z};
        const float square = d.x * d.x + d.y * d.y + d.z * d.z + softening * softening;
        const float pull = mass[j] / (square * SQRT(square));
        sum.x += pull * d.x;
        sum.y += pull * d.y;
        sum.z += pull * d.z;
    }
    return sum;
}
