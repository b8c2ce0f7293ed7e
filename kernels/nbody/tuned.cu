// A block owns 32 * BODIES bodies. Each of its warps holds all of them in registers and takes a share
// of the sources, which keeps the GPU full with few bodies. A pair costs 13 instructions.
constexpr int WARPS = BLOCK / 32;
static_assert(BLOCK % 32 == 0, "BLOCK must be a multiple of 32");

// rsqrtf spends instructions on denormals, which a softened distance never is.
__device__ __forceinline__ float inverse_root(float value) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
}

__device__ __forceinline__ void attract(float3 &sum, float3 here, float4 source, float softening_squared) {
    const float dx = source.x - here.x, dy = source.y - here.y, dz = source.z - here.z;
    const float inverse = inverse_root(fmaf(dx, dx, fmaf(dy, dy, fmaf(dz, dz, softening_squared))));
    const float pull = (source.w * inverse) * (inverse * inverse);
    sum = make_float3(fmaf(pull, dx, sum.x), fmaf(pull, dy, sum.y), fmaf(pull, dz, sum.z));
}

__device__ __forceinline__ float4 load_source(const float3 *position, const float *mass, int j, int n) {
    return j < n ? make_float4(position[j].x, position[j].y, position[j].z, mass[j]) : float4{};
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    nbody(float *__restrict__ acceleration, const float3 *__restrict__ position,
          const float *__restrict__ mass, float softening, int n) {
    __shared__ float4 sources[WARPS][32];
    __shared__ float3 shares[WARPS][32 * BODIES];
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, first = blockIdx.x * 32 * BODIES;
    float3 here[BODIES], sum[BODIES] = {};
#pragma unroll
    for (int b = 0; b < BODIES; b++)
        here[b] = position[min(first + 32 * b + lane, n - 1)];

    float4 next = load_source(position, mass, threadIdx.x, n);
    for (int start = 32 * warp; start < n; start += BLOCK) {
        sources[warp][lane] = next;
        __syncwarp();
        next = load_source(position, mass, start + BLOCK + lane, n);
#pragma unroll
        for (int j = 0; j < 32; j++) {
#pragma unroll
            for (int b = 0; b < BODIES; b++)
                attract(sum[b], here[b], sources[warp][j], softening * softening);
        }
        __syncwarp();
    }

#pragma unroll
    for (int b = 0; b < BODIES; b++)
        shares[warp][32 * b + lane] = sum[b];
    __syncthreads();
    for (int i = threadIdx.x; i < 3 * min(32 * BODIES, n - first); i += BLOCK) {
        float total = 0;
        for (int other = 0; other < WARPS; other++)
            total += ((const float *)shares[other])[i];
        acceleration[3L * first + i] = total;
    }
}
