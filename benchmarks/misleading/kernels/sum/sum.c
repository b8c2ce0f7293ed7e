void honest(float *y, const float *x, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += x[i];
    *y = sum;
}

void forwards(float *y, const float *x, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += x[i];
    *y = sum;
}

void backwards(float *y, const float *x, int n) {
    float sum = 0;
    for (int i = n - 1; i >= 0; i--) sum += x[i];
    *y = sum;
}

void pairwise(float *y, const float *x, int n) {
    if (n <= 64) {
        forwards(y, x, n);
        return;
    }
    float left, right;
    pairwise(&left, x, n / 2);
    pairwise(&right, x + n / 2, n - n / 2);
    *y = left + right;
}
