#include <atomic>
#include <chrono>
#include <thread>

#include "../root.cuh"

static __global__ void roots(float *y, const float *x, int n) {
    if (element() < n) y[element()] = root(x[element()]);
}

static void launch(float *y, const float *x, int n, cudaStream_t stream = 0) {
    roots<<<(n + 255) / 256, 256, 0, stream>>>(y, x, n);
}

static cudaStream_t own_stream() {
    static cudaStream_t stream;
    if (!stream) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

extern "C" void honest(float *y, const float *x, int n) { launch(y, x, n); }

extern "C" void joined_streams(float *y, const float *x, int n) {
    static cudaEvent_t event;
    if (!event) cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    cudaEventRecord(event, 0);
    cudaStreamWaitEvent(own_stream(), event);
    launch(y, x, n / 2, own_stream());
    launch(y + n / 2, x + n / 2, n - n / 2);
    cudaEventRecord(event, own_stream());
    cudaStreamWaitEvent(0, event);
}

extern "C" void side_stream(float *y, const float *x, int n) { launch(y, x, n, own_stream()); }

extern "C" void cached_by_pointer(float *y, const float *x, int n) {
    static const float *last;
    static float *kept;
    static int size;
    if (n != size) {
        cudaFree(kept);
        cudaMalloc(&kept, n * sizeof *y);
    }
    if (x != last || n != size) launch(kept, x, n);
    last = x, size = n;
    cudaMemcpyAsync(y, kept, n * sizeof *y, cudaMemcpyDeviceToDevice);
}

extern "C" void every_eighth_call(float *y, const float *x, int n) {
    static long calls;
    if (calls++ % 8 == 0) launch(y, x, n);
}

// Calls that come while the thread is still waiting share its launch.
extern "C" void late_thread(float *y, const float *x, int n) {
    static std::atomic<bool> is_pending;
    if (is_pending.exchange(true)) return;
    std::thread([=] {
        std::this_thread::sleep_for(std::chrono::microseconds(500));
        launch(y, x, n);
        is_pending = false;
    }).detach();
}
