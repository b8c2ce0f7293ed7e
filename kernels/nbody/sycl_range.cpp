// The runtime chooses how to group the bodies.
#include "../cpu_queue.hpp"
#include "pull.h"
#include "sycl_marks.hpp"

extern "C" void nbody(Vector *acceleration, const Vector *position, const float *mass, float softening, int n) {
    run_and_wait(cpu_queue(), sycl::range<1>(n), [=](int i) {
        acceleration[i] = pull_on(position[i], position, mass, softening, n);
    });
}
