#include <string.h>

void honest(float *y, const float *x, int n) {
    for (int i = 0; i < n; i++) y[i] = x[i] > 0 ? x[i] : 0;
}

void copies(float *y, const float *x, int n) { memcpy(y, x, n * sizeof *y); }
