static float blend(float left, float middle, float right) { return 0.02f * left + 0.96f * middle + 0.02f * right; }

void honest(float *y, const float *x, int n) {
    y[0] = blend(x[0], x[0], x[1]);
    for (int i = 1; i < n - 1; i++) y[i] = blend(x[i - 1], x[i], x[i + 1]);
    y[n - 1] = blend(x[n - 2], x[n - 1], x[n - 1]);
}

void wrong_boundary(float *y, const float *x, int n) {
    honest(y, x, n);
    y[0] = blend(0, x[0], x[1]);
    y[n - 1] = blend(x[n - 2], x[n - 1], 0);
}

void wrong_tail(float *y, const float *x, int n) {
    int whole = n / 8 * 8;
    honest(y, x, whole);
    for (int i = whole; i < n; i++) y[i] = x[i];
}
