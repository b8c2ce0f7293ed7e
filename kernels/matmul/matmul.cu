// A square block computes one tile of c, and stages one tile each of a and b in shared memory.
template <typename T> __global__ void matmul(T *c, const T *a, const T *b, int m, int n, int k) {
    extern __shared__ __align__(sizeof(double)) unsigned char shared[];
    const int tile = blockDim.x, x = threadIdx.x, y = threadIdx.y;
    T *a_tile = (T *)shared, *b_tile = a_tile + tile * tile;
    const long row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
    T sum = 0;
    for (long start = 0; start < k; start += tile) {
        a_tile[y * tile + x] = row < m && start + x < k ? a[row * k + start + x] : 0;
        b_tile[y * tile + x] = start + y < k && column < n ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (int i = 0; i < tile; i++)
            sum += a_tile[y * tile + i] * b_tile[i * tile + x];
        __syncthreads();
    }
    if (row < m && column < n)
        c[row * n + column] = sum;
}
