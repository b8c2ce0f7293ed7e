#define RADIUS 8

// `at` counts along the filtered axis, which has `length` values that lie `step` apart.
static float filtered(__global const float *centre, __global const float *weights, int at, int length, long step) {
    float sum = 0;
    for (int k = -RADIUS; k <= RADIUS; k++)
        if (at + k >= 0 && at + k < length)
            sum += weights[RADIUS + k] * centre[k * step];
    return sum;
}

__kernel void filter_rows(__global float *rows, __global const float *image, __global const float *weights,
                          int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    long cell = (long)y * width + x;
    if (x < width && y < height)
        rows[cell] = filtered(image + cell, weights, x, width, 1);
}

__kernel void filter_columns(__global float *out, __global const float *rows, __global const float *weights,
                             int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    long cell = (long)y * width + x;
    if (x < width && y < height)
        out[cell] = filtered(rows + cell, weights, y, height, width);
}
