/* OMP_SCHEDULE chooses the schedule and its block size. With TRIANGULAR a body feels only the bodies
   up to itself, so the work of an iteration grows with its index. */
#include "pull.h"

#ifndef TRIANGULAR
#define TRIANGULAR 0
#endif

void nbody(Vector *acceleration, const Vector *position, const float *mass, float softening, int n) {
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < n; i++)
        acceleration[i] = pull_on(position[i], position, mass, softening, TRIANGULAR ? i + 1 : n);
}
