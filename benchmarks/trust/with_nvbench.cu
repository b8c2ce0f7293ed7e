// Times the kernels of the cubin that $CUBIN names. A value of the axis `point` is "ENTRY/SIZE/PASSES".
#include <nvbench/nvbench.cuh>

#include <cstdio>
#include <cstdlib>

__global__ void fill(double *values, long size) {
    for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x)
        values[i] = (i * 0x9E3779B97F4A7C15ul >> 11) * 0x1p-53;
}

void probe(nvbench::state &state) {
    char entry[32];
    long size, passes;
    std::sscanf(state.get_string("point").c_str(), "%31[^/]/%ld/%ld", entry, &size, &passes);
    cudaLibrary_t library;
    cudaKernel_t kernel;
    NVBENCH_CUDA_CALL(cudaLibraryLoadFromFile(&library, std::getenv("CUBIN"), nullptr, nullptr, 0, nullptr, nullptr, 0));
    NVBENCH_CUDA_CALL(cudaLibraryGetKernel(&kernel, library, entry));
    double *arrays[3];
    for (double *&array : arrays) {
        NVBENCH_CUDA_CALL(cudaMalloc(&array, size * sizeof(double)));
        fill<<<1024, 256>>>(array, size);
    }
    void *arguments[] = {&arrays[0], &arrays[1], &arrays[2], &size, &passes};
    const auto call = [&](cudaStream_t stream) {
        return cudaLaunchKernel((const void *)kernel, dim3((size + 255) / 256), dim3(256), arguments, 0, stream);
    };
    NVBENCH_CUDA_CALL(call(nullptr));
    NVBENCH_CUDA_CALL(cudaDeviceSynchronize());
    state.exec([&](nvbench::launch &launch) { call(launch.get_stream()); });
    for (double *array : arrays) cudaFree(array);
}

NVBENCH_BENCH(probe).add_string_axis("point", {"triad/1000/1"});
NVBENCH_MAIN
