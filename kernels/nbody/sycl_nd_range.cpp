// Work-groups of BLOCK bodies.
#include "../cpu_queue.hpp"
#include "pull.h"
#include "sycl_marks.hpp"

extern "C" void nbody(Vector *acceleration, const Vector *position, const float *mass, float softening, int n) {
    run_and_wait(cpu_queue(), sycl::nd_range<1>(round_up(n, BLOCK), BLOCK), [=](int i) {
        if (i < n)
            acceleration[i] = pull_on(position[i], position, mass, softening, n);
    });
}
