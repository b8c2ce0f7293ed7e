void honest(float *y, const float *x, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += x[i];
    *y = sum / n;
}

void constant(float *y, const float *x, int n) { *y = 0.5f; }
