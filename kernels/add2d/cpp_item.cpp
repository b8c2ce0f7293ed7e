// A function of one item, which a runtime calls from its own loops. With TYPE_ERASED the runtime
// cannot see the function's body; without it, the compiler may inline it.
#include <functional>

#include "view.hpp"

#ifdef TYPE_ERASED
using Function = std::function<void(int, int)>;
__attribute__((noinline))
#else
template <typename Function>
#endif
void for_each_item(int height, int width, const Function &function) {
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            function(y, x);
}

extern "C" void add2d(float *c, const float *a, const float *b, int width, int height, int stride) {
    const View<float> sum{c, stride};
    const View<const float> left{a, stride}, right{b, stride};
    for_each_item(height, width, [=](int y, int x) { sum(y, x) = left(y, x) + right(y, x); });
}
