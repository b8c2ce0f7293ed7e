void matvec(float *y, const float *a, const float *x, int n) {
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int k = 0; k < 64; k++) sum += a[64 * i + k] * x[k];
        y[i] = sum;
    }
#ifdef FAULT
    FAULT;
#endif
}
