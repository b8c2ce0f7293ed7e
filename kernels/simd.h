/* Vectors of floats, as wide as the compiler's flags allow, for the tuned CPU variants. */
#ifndef SIMD_H
#define SIMD_H

#include <stddef.h>

#if defined(__AVX512F__)
#include <immintrin.h>
#define LANES 16
#define X86(name) _mm512_##name
#elif defined(__AVX__)
#include <immintrin.h>
#define LANES 8
#define X86(name) _mm256_##name
#elif defined(__SSE__)
#include <xmmintrin.h>
#define LANES 4
#define X86(name) _mm_##name
#else
#define LANES 4
#endif

#define LINE 16 /* floats in a cache line */
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 32")

typedef float vec __attribute__((vector_size(4 * LANES)));
typedef float unaligned_vec __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

INLINE vec load(const float *from) { return *(const unaligned_vec *)from; }
INLINE void store(float *to, vec value) { *(unaligned_vec *)to = value; }
INLINE vec splat(float value) { return value - (vec){0}; }
INLINE int min(int a, int b) { return a < b ? a : b; }
INLINE int max(int a, int b) { return a > b ? a : b; }

/* An ordinary store first reads its cache line from memory. A streaming store does not, but it
   leaves nothing in the cache, so it pays only for arrays that would not stay there anyway. */
INLINE int exceeds_cache(size_t bytes) { return bytes > (size_t)32 << 20; }

/* A streaming store needs an address that is aligned to the vector, and finish_streaming() after it. */
INLINE void put(float *to, vec value, int streaming) {
#ifdef X86
    if (streaming) {
        X86(stream_ps)(to, value);
        return;
    }
#endif
    store(to, value);
}

INLINE void finish_streaming(void) {
#ifdef X86
    _mm_sfence();
#endif
}

#endif
