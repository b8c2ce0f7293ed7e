__kernel void add2d(__global float *c, __global const float *a, __global const float *b, int width, int height,
                    int stride) {
    int x = get_global_id(0);
    long y = get_global_id(1);
    if (x < width && y < height)
        c[y * stride + x] = a[y * stride + x] + b[y * stride + x];
}
