#include "../cpu_queue.hpp"

extern "C" void add2d(float *c, const float *a, const float *b, int width, int height, int stride) {
    cpu_queue().parallel_for(sycl::range<2>(height, width), [=](sycl::id<2> item) {
        const size_t at = item[0] * stride + item[1];
        c[at] = a[at] + b[at];
    }).wait();
}
