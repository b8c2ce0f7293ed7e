/* The timed loop. CALL_REPEATEDLY comes from the manifest's signature. */
#include <stdint.h>
#include <time.h>

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* `values` holds each array's address, and a pointer to each scalar. */
static __attribute__((noinline)) int64_t time_calls(void *entry, void **values, long calls, int (*finish)(void)) {
    (void)values;
    int64_t start = nanoseconds();
    CALL_REPEATEDLY(entry, values, calls);
    if (finish) finish();
    return nanoseconds() - start;
}
