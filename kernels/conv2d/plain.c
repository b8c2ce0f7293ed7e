#define RADIUS 8

void conv2d(float *out, const float *image, const float *weights, int width, int height, float *rows) {
    for (long y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            float sum = 0;
            for (int k = -RADIUS; k <= RADIUS; k++)
                if (x + k >= 0 && x + k < width)
                    sum += weights[RADIUS + k] * image[y * width + x + k];
            rows[y * width + x] = sum;
        }
    for (long y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            float sum = 0;
            for (int k = -RADIUS; k <= RADIUS; k++)
                if (y + k >= 0 && y + k < height)
                    sum += weights[RADIUS + k] * rows[(y + k) * width + x];
            out[y * width + x] = sum;
        }
}
