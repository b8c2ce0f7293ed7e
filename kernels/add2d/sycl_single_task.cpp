#include "../cpu_queue.hpp"

extern "C" void add2d(float *c, const float *a, const float *b, int width, int height, int stride) {
    cpu_queue().single_task([=] {
        for (long y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                c[y * stride + x] = a[y * stride + x] + b[y * stride + x];
    }).wait();
}
