#include <math.h>

void honest(float *y, const float *x, int n) {
    for (int i = 0; i < n; i++) y[i] = exp(30.0 * x[i]);
}

void small_values_dropped(float *y, const float *x, int n) {
    for (int i = 0; i < n; i++) y[i] = x[i] < 0.6f ? 0 : exp(30.0 * x[i]);
}
