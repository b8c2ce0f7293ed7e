#include "../simd.h"

#define DOUBLES (LANES / 2)

typedef double doubles __attribute__((vector_size(sizeof(vec)), may_alias));

void triad(double *a, const double *b, const double *c, long n) {
    const long whole = n - n % (LINE / 2);
    const int streaming = exceeds_cache(3 * sizeof(double) * n);
#pragma omp parallel
    {
#pragma omp for schedule(static) nowait
        for (long line = 0; line < whole; line += LINE / 2) {
            UNROLL for (int v = 0; v < LINE / 2; v += DOUBLES) {
                const long i = line + v;
                const doubles sum = *(const doubles *)(b + i) + 3 * *(const doubles *)(c + i);
                put((float *)(a + i), (vec)sum, streaming);
            }
        }
        finish_streaming();
    }
    for (long i = whole; i < n; i++)
        a[i] = b[i] + 3 * c[i];
}
