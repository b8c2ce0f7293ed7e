// CHAINS independent values a thread, unrolled until the loop's own instructions no longer count.
extern "C" __global__ void __launch_bounds__(BLOCK)
    iterate(float *__restrict__ out, const float *__restrict__ start, float a, float b, int steps, int n) {
    const long first = (long)blockIdx.x * BLOCK * CHAINS + threadIdx.x;
    float x[CHAINS];
#pragma unroll
    for (int chain = 0; chain < CHAINS; chain++)
        x[chain] = first + chain * BLOCK < n ? start[first + chain * BLOCK] : 0;
#pragma unroll 128
    for (int step = 0; step < steps; step++) {
#pragma unroll
        for (int chain = 0; chain < CHAINS; chain++)
            x[chain] = fmaf(a, x[chain], b);
    }
#pragma unroll
    for (int chain = 0; chain < CHAINS; chain++)
        if (first + chain * BLOCK < n)
            out[first + chain * BLOCK] = x[chain];
}
