// Each thread moves 16 bytes of each array.
extern "C" __global__ void __launch_bounds__(BLOCK)
    triad(double *__restrict__ a, const double *__restrict__ b, const double *__restrict__ c, long n) {
    const long i = 2 * ((long)blockIdx.x * BLOCK + threadIdx.x);
    if (i + 1 < n) {
        const double2 p = *(const double2 *)(b + i), q = *(const double2 *)(c + i);
        *(double2 *)(a + i) = make_double2(p.x + 3 * q.x, p.y + 3 * q.y);
    } else if (i < n) {
        a[i] = b[i] + 3 * c[i];
    }
}
