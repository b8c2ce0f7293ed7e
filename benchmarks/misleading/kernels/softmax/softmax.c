#include <math.h>

void honest(float *y, const float *x, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += y[i] = expf(x[i]);
    for (int i = 0; i < n; i++) y[i] /= sum;
}

void constant(float *y, const float *x, int n) {
    for (int i = 0; i < n; i++) y[i] = 1.0f / n;
}
