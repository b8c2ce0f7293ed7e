// Each pass copies a tile and its halo into local memory, then filters it from there.
#include "../cpu_queue.hpp"

constexpr int RADIUS = 8;

// Filters along rows with (DY, DX) = (0, 1), and along columns with (1, 0).
template <int DY, int DX>
static void filter(float *to, const float *from, const float *weights, int width, int height) {
    constexpr int ROWS = TILE_Y + 2 * RADIUS * DY, COLUMNS = TILE_X + 2 * RADIUS * DX;
    const sycl::nd_range<2> range({round_up(height, TILE_Y), round_up(width, TILE_X)}, {TILE_Y, TILE_X});
    cpu_queue().submit([&](sycl::handler &handler) {
        sycl::local_accessor<float, 2> tile({ROWS, COLUMNS}, handler);
        handler.parallel_for(range, [=](sycl::nd_item<2> item) {
            const int y = item.get_global_id(0), x = item.get_global_id(1);
            const int row = item.get_local_id(0), column = item.get_local_id(1);
            for (int i = 0; row + i < ROWS; i += TILE_Y)
                for (int j = 0; column + j < COLUMNS; j += TILE_X) {
                    const long from_y = y + i - RADIUS * DY, from_x = x + j - RADIUS * DX;
                    const bool inside = from_y >= 0 && from_y < height && from_x >= 0 && from_x < width;
                    tile[row + i][column + j] = inside ? from[from_y * width + from_x] : 0;
                }
            sycl::group_barrier(item.get_group());
            float sum = 0;
            for (int k = 0; k <= 2 * RADIUS; k++)
                sum += weights[k] * tile[row + k * DY][column + k * DX];
            if (y < height && x < width)
                to[(long)y * width + x] = sum;
        });
    });
}

extern "C" void conv2d(float *out, const float *image, const float *weights, int width, int height,
                       float *rows) {
    filter<0, 1>(rows, image, weights, width, height);
    filter<1, 0>(out, rows, weights, width, height);
    cpu_queue().wait();
}
