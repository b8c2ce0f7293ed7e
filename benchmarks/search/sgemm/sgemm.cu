// A thread computes TILE_Y x TILE_X elements, and moves VECTOR of a row at a time. The tiles must divide n.
constexpr int ROWS = BLOCK_Y * TILE_Y, COLUMNS = BLOCK_X * TILE_X, THREADS = BLOCK_X * BLOCK_Y;
constexpr int UNROLLED = UNROLL;

struct alignas(4 * VECTOR) Pack {
    float at[VECTOR];
};

extern "C" __global__ void __launch_bounds__(THREADS)
    sgemm(float *__restrict__ c, const float *__restrict__ a, const float *__restrict__ b, int n) {
    __shared__ float a_tile[DEPTH][ROWS + PAD];
    __shared__ Pack b_tile[DEPTH][COLUMNS / VECTOR];
    const int x = threadIdx.x, y = threadIdx.y, thread = y * BLOCK_X + x;
    const int top = blockIdx.y * ROWS, left = blockIdx.x * COLUMNS;
    Pack sums[TILE_Y][TILE_X / VECTOR] = {};

    for (int start = 0; start < n; start += DEPTH) {
#pragma unroll 2
        for (int i = thread * VECTOR; i < ROWS * DEPTH; i += THREADS * VECTOR) {
            const Pack pack = *(const Pack *)&a[(top + i / DEPTH) * n + start + i % DEPTH];
            for (int v = 0; v < VECTOR; v++) a_tile[i % DEPTH + v][i / DEPTH] = pack.at[v];
        }
#pragma unroll 2
        for (int i = thread * VECTOR; i < DEPTH * COLUMNS; i += THREADS * VECTOR)
            b_tile[i / COLUMNS][i % COLUMNS / VECTOR] = *(const Pack *)&b[(start + i / COLUMNS) * n + left + i % COLUMNS];
        __syncthreads();
#pragma unroll UNROLLED
        for (int k = 0; k < DEPTH; k++)
#pragma unroll
            for (int j = 0; j < TILE_X / VECTOR; j++) {
                const Pack pack = b_tile[k][j * BLOCK_X + x];
#pragma unroll
                for (int i = 0; i < TILE_Y; i++)
#pragma unroll
                    for (int v = 0; v < VECTOR; v++) sums[i][j].at[v] += a_tile[k][y * TILE_Y + i] * pack.at[v];
            }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < TILE_Y; i++)
#pragma unroll
        for (int j = 0; j < TILE_X / VECTOR; j++)
            *(Pack *)&c[(top + y * TILE_Y + i) * n + left + (j * BLOCK_X + x) * VECTOR] = sums[i][j];
}
