/* A library that times a host entry which works on device memory, up to the end of that work. */
#include "signature.h"

double timed_calls(void *entry, void **values, long calls, int (*synchronize)(void)) {
    synchronize();
    return time_calls(entry, values, calls, synchronize) * 1e-9;
}
