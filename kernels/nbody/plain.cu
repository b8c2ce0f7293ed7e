extern "C" __global__ void nbody(float3 *acceleration, const float3 *position, const float *mass,
                                 float softening, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float3 here = position[i], sum = {0, 0, 0};
    for (int j = 0; j < n; j++) {
        float dx = position[j].x - here.x, dy = position[j].y - here.y, dz = position[j].z - here.z;
        float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + softening * softening);
        float pull = mass[j] * inverse * inverse * inverse;
        sum.x += pull * dx;
        sum.y += pull * dy;
        sum.z += pull * dz;
    }
    acceleration[i] = sum;
}
