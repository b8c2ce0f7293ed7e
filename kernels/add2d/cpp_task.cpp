// The whole loop nest as one task, which a runtime receives with its type erased.
#include <functional>

#include "view.hpp"

__attribute__((noinline)) void run_task(const std::function<void()> &task) { task(); }

extern "C" void add2d(float *c, const float *a, const float *b, int width, int height, int stride) {
    const View<float> sum{c, stride};
    const View<const float> left{a, stride}, right{b, stride};
    run_task([=] {
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                sum(y, x) = left(y, x) + right(y, x);
    });
}
