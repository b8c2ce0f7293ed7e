// Each thread adds four floats. The stride is a multiple of four, so they are aligned.
#include "../quads.cuh"

extern "C" __global__ void __launch_bounds__(TILE_X / 4 * TILE_Y)
    add2d(float *__restrict__ c, const float *__restrict__ a, const float *__restrict__ b, int width,
          int height, int stride) {
    const int x = blockIdx.x * TILE_X + 4 * threadIdx.x, y = blockIdx.y * TILE_Y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    const long at = (long)y * stride + x;
    const float4 sum = *(const float4 *)(a + at) + *(const float4 *)(b + at);
    if (x + 4 <= width)
        *(float4 *)(c + at) = sum;
    else
        store_quad<false>(c + at, sum, width - x);
}
