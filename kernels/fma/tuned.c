/* CHAINS independent vectors keep every FMA unit busy despite its latency. */
#include <string.h>

#include "../simd.h"

#define SPAN (CHAINS * LANES)

void iterate(float *out, const float *start, float a, float b, int steps, int n) {
#pragma omp parallel for schedule(dynamic, 16)
    for (long i = 0; i < n; i += SPAN) {
        const size_t bytes = min(SPAN, n - i) * sizeof(float);
        float span[SPAN] = {0};
        vec x[CHAINS];
        memcpy(span, start + i, bytes);
        UNROLL for (int v = 0; v < CHAINS; v++)
            x[v] = load(span + v * LANES);
        for (int step = 0; step < steps; step++) {
            UNROLL for (int v = 0; v < CHAINS; v++)
                x[v] = a * x[v] + b;
        }
        UNROLL for (int v = 0; v < CHAINS; v++)
            store(span + v * LANES, x[v]);
        memcpy(out + i, span, bytes);
    }
}
