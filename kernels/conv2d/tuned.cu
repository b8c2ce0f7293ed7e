// Both passes in one sweep over the image. A block walks down a tile while its rows stream through
// shared memory, STAGES deep. A thread filters four pixels of each row, and adds them to the
// 17 output rows that they touch, whose sums stay in registers.
#include "../quads.cuh"

constexpr int RADIUS = 8, TAPS = 2 * RADIUS + 1;
constexpr int ROWS = 4; // in a stage
constexpr int THREADS = TILE_X / 4, HALO_QUADS = 2 * RADIUS / 4;
static_assert(TILE_X % 16 == 0 && STAGES >= 2, "TILE_X must be a multiple of 16, and STAGES at least 2");

using Stage = float4[ROWS][THREADS + HALO_QUADS];

template <bool ALIGNED>
__device__ __forceinline__ void fetch_stage(Stage &stage, const float *from, int x, int y, int width,
                                            unsigned end) {
#pragma unroll
    for (int row = 0; row < ROWS; row++, from += width) {
        float4 *to = &stage[row][threadIdx.x];
        fetch_quad<ALIGNED>(to, from, x, width, y + row < end);
        if (threadIdx.x < HALO_QUADS)
            fetch_quad<ALIGNED>(to + THREADS, from + TILE_X, x + TILE_X, width, y + row < end);
    }
    commit_fetches();
}

// Takes in one row, and returns the output of the row RADIUS above it, which is now complete.
__device__ __forceinline__ float4 absorb(const float4 *row, const float *weights, float4 *sums) {
    float4 window[HALO_QUADS + 1], filtered = {};
#pragma unroll
    for (int quad = 0; quad <= HALO_QUADS; quad++)
        window[quad] = row[quad];
#pragma unroll
    for (int k = 0; k < TAPS; k++)
        filtered = multiply_add(weights[k], shifted(window, k), filtered);
    const float4 complete = multiply_add(weights[TAPS - 1], filtered, sums[TAPS - 2]);
#pragma unroll
    for (int k = TAPS - 2; k >= 0; k--)
        sums[k] = multiply_add(weights[k], filtered, k ? sums[k - 1] : float4{});
    return complete;
}

template <bool ALIGNED>
__device__ __forceinline__ void filter_tile(Stage *stages, float *out, const float *image,
                                            const float *weights, int width, int height) {
    const int x = blockIdx.x * TILE_X + 4 * threadIdx.x;
    const int top = (long)blockIdx.y * height / gridDim.y, bottom = (blockIdx.y + 1L) * height / gridDim.y;
    const int end = min(bottom + RADIUS, height);
    const float *from = image + (long)(top - RADIUS) * width + x - RADIUS;
    float *to = out + (long)(top - 2 * RADIUS) * width + x;
    float4 sums[TAPS - 1] = {};
    for (int stage = 0; stage < STAGES - 1; stage++, from += ROWS * width)
        fetch_stage<ALIGNED>(stages[stage], from, x - RADIUS, top - RADIUS + stage * ROWS, width, end);
    unsigned step = 0;
    for (int y = top - 2 * RADIUS; y < bottom; y += ROWS, step++, from += ROWS * width) {
        await_fetches<STAGES - 2>();
        fetch_stage<ALIGNED>(stages[(step + STAGES - 1) % STAGES], from, x - RADIUS,
                             y + RADIUS + (STAGES - 1) * ROWS, width, end);
#pragma unroll
        for (int row = 0; row < ROWS; row++, to += width) {
            const float4 complete = absorb(&stages[step % STAGES][row][threadIdx.x], weights, sums);
            if (y + row >= top && y + row < bottom)
                store_quad<ALIGNED>(to, complete, width - x);
        }
    }
    await_fetches<0>();
}

extern "C" __global__ void __launch_bounds__(THREADS)
    conv2d(float *__restrict__ out, const float *__restrict__ image, const float *__restrict__ weights,
           int width, int height) {
    __shared__ Stage stages[STAGES];
    float taps[TAPS];
#pragma unroll
    for (int k = 0; k < TAPS; k++)
        taps[k] = weights[k];
    if (width % 4 == 0)
        filter_tile<true>(stages, out, image, taps, width, height);
    else
        filter_tile<false>(stages, out, image, taps, width, height);
}
