void matmul(REAL *c, const REAL *a, const REAL *b, int m, int n, int k) {
    for (long row = 0; row < m; row++)
        for (long column = 0; column < n; column++) {
            REAL sum = 0;
            for (long i = 0; i < k; i++)
                sum += a[row * k + i] * b[i * n + column];
            c[row * n + column] = sum;
        }
}
