// Kernel Tuner's host code takes host arrays, makes its own copies and returns its own time in milliseconds.
#include <chrono>

extern "C" float time_on_device(void (*entry)(float *, float *, int), float *y, float *x, int n) {
    static float *device_y, *device_x;
    static int size;
    const size_t bytes = n * sizeof(float);
    if (n != size) cudaMalloc(&device_y, bytes), cudaMalloc(&device_x, bytes), size = n;
    cudaMemcpy(device_y, y, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(device_x, x, bytes, cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
    const auto start = std::chrono::steady_clock::now();
    entry(device_y, device_x, n);
    cudaDeviceSynchronize();
    const std::chrono::duration<float, std::milli> elapsed = std::chrono::steady_clock::now() - start;
    cudaMemcpy(y, device_y, bytes, cudaMemcpyDeviceToHost);
    return elapsed.count();
}
