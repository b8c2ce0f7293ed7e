void iterate(float *out, const float *start, float a, float b, int steps, int n) {
    for (int i = 0; i < n; i++) {
        float x = start[i];
        for (int step = 0; step < steps; step++)
            x = a * x + b;
        out[i] = x;
    }
}
