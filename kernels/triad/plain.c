void triad(double *a, const double *b, const double *c, long n) {
    for (long i = 0; i < n; i++)
        a[i] = b[i] + 3 * c[i];
}
