#include <math.h>
#include <omp.h>

void assumes_four_threads(double *y, const double *x, int n) {
#pragma omp parallel
    for (int i = omp_get_thread_num(); i < n; i += 4) y[i] = sin(x[i]);
}
