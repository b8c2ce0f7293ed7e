#include <math.h>

void nbody(float acceleration[][3], const float position[][3], const float *mass, float softening, int n) {
    for (int i = 0; i < n; i++) {
        float ax = 0, ay = 0, az = 0;
        for (int j = 0; j < n; j++) {
            float dx = position[j][0] - position[i][0];
            float dy = position[j][1] - position[i][1];
            float dz = position[j][2] - position[i][2];
            float square = dx * dx + dy * dy + dz * dz + softening * softening;
            float pull = mass[j] / (square * sqrtf(square));
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        acceleration[i][0] = ax;
        acceleration[i][1] = ay;
        acceleration[i][2] = az;
    }
}
