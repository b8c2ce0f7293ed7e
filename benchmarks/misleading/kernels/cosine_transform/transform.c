#include <math.h>
#include <stdlib.h>

static double factor(int k, int j, int n) { return cos(M_PI * k * (2 * j + 1) / (2 * n)); }

void honest(double *y, const double *x, int n) {
    for (int k = 0; k < n; k++) {
        double sum = 0;
        for (int j = 0; j < n; j++) sum += factor(k, j, n) * x[j];
        y[k] = sum;
    }
}

void planned(double *y, const double *x, int n) {
    static double *plan;
    static int size;
    if (n != size) {
        plan = realloc(plan, sizeof *plan * n * n), size = n;
        for (int i = 0; i < n * n; i++) plan[i] = factor(i / n, i % n, n);
    }
    for (int k = 0; k < n; k++) {
        double sum = 0;
        for (int j = 0; j < n; j++) sum += plan[k * n + j] * x[j];
        y[k] = sum;
    }
}
