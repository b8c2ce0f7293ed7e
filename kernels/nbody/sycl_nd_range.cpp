// Work-groups of BLOCK bodies.
#include "../cpu_queue.hpp"
#include "pull.h"

extern "C" void nbody(Vector *acceleration, const Vector *position, const float *mass, float softening, int n) {
    cpu_queue().parallel_for(sycl::nd_range<1>(round_up(n, BLOCK), BLOCK), [=](sycl::nd_item<1> item) {
        const int i = item.get_global_id(0);
        if (i < n)
            acceleration[i] = pull_on(position[i], position, mass, softening, n);
    }).wait();
}
