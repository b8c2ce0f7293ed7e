// The runtime chooses how to group the bodies.
#include "../cpu_queue.hpp"
#include "pull.h"

extern "C" void nbody(Vector *acceleration, const Vector *position, const float *mass, float softening, int n) {
    cpu_queue().parallel_for(sycl::range<1>(n), [=](sycl::id<1> i) {
        acceleration[i] = pull_on(position[i], position, mass, softening, n);
    }).wait();
}
