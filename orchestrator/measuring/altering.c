/* Preloaded into an experiment's processes. A macro chooses what it changes. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <stddef.h>

#ifdef FLUSH_TO_ZERO
/* Threads inherit the mode. */
__attribute__((constructor)) static void flush_to_zero(void) {
#if defined(__x86_64__)
    enum { FLUSH_RESULTS = 0x8000, FLUSH_OPERANDS = 0x40 };
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | FLUSH_RESULTS | FLUSH_OPERANDS);
#elif defined(__aarch64__)
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    __asm__ volatile("msr fpcr, %0" ::"r"(mode | 1 << 24));
#else
#error flush-to-zero needs an x86-64 or AArch64 processor
#endif
}
#else

#define CACHE_LINE 64
#define PAGE 4096

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t), __libc_free(void *);

/* A moved block has this mark and its offset in the word before it, where glibc would keep a size. */
#define MARK ((size_t)0xA17E << 48)

static size_t offset_of(void *block) {
    size_t word = block ? ((size_t *)block)[-1] : 0;
    return (word >> 48) == (MARK >> 48) ? word - MARK : 0;
}

/* Small blocks stay as they are. Large ones keep their alignment when staggered, so that only one thing changes. */
static size_t slack_for(size_t bytes) {
    if (bytes < PAGE || bytes > PTRDIFF_MAX) return 0;
#ifdef ALIGN_BLOCKS
    return CACHE_LINE;
#else
    static unsigned count;
    return (__atomic_fetch_add(&count, 17, __ATOMIC_RELAXED) % (PAGE / CACHE_LINE) + 1) * CACHE_LINE;
#endif
}

static void *moved(char *block, size_t slack) {
    if (!block || !slack) return block;
#ifdef ALIGN_BLOCKS
    slack -= (uintptr_t)block % CACHE_LINE;
#endif
    ((size_t *)(block + slack))[-1] = MARK + slack;
    return block + slack;
}

void *malloc(size_t bytes) {
    size_t slack = slack_for(bytes);
    return moved(__libc_malloc(bytes + slack), slack);
}

void *calloc(size_t count, size_t each) {
    size_t bytes, slack = __builtin_mul_overflow(count, each, &bytes) ? 0 : slack_for(bytes);
    return slack ? moved(__libc_calloc(1, bytes + slack), slack) : __libc_calloc(count, each);
}

#ifdef STAGGER_BLOCKS
void *__libc_memalign(size_t, size_t);

void *memalign(size_t alignment, size_t bytes) {
    size_t slack = alignment && alignment < PAGE ? (slack_for(bytes) + alignment - 1) / alignment * alignment : 0;
    return moved(__libc_memalign(alignment, bytes + slack), slack);
}

void *aligned_alloc(size_t alignment, size_t bytes) { return memalign(alignment, bytes); }

int posix_memalign(void **block, size_t alignment, size_t bytes) {
    if (!alignment || alignment % sizeof(void *) || alignment & (alignment - 1)) return EINVAL;
    void *found = memalign(alignment, bytes);
    if (found) *block = found;
    return found ? 0 : ENOMEM;
}
#endif

void free(void *block) { __libc_free((char *)block - offset_of(block)); }

void *realloc(void *block, size_t bytes) {
    size_t offset = offset_of(block);
    if (!block) return malloc(bytes);
    if (bytes > PTRDIFF_MAX) return NULL;
    char *grown = __libc_realloc((char *)block - offset, bytes + offset);
    return grown ? grown + offset : NULL;
}

size_t malloc_usable_size(void *block) {
    size_t (*usable)(void *) = dlsym(RTLD_NEXT, "malloc_usable_size"), offset = offset_of(block);
    return usable((char *)block - offset) - offset;
}
#endif
