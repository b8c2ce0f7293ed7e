void triad(double *restrict a, const double *b, const double *c, long n, long passes) {
    for (long pass = 0; pass < passes; pass++) {
        for (long i = 0; i < n; i++) a[i] = b[i] + 3 * c[i];
        __asm__ volatile("" ::: "memory"); /* keeps every pass */
    }
}

void chain(double *restrict a, const double *b, const double *c, long n, long passes) {
    for (long i = 0; i < n; i++) {
        double x = c[i];
        for (long pass = 0; pass < passes; pass++) x = 0.5 * x + b[i];
        a[i] = x;
    }
}
