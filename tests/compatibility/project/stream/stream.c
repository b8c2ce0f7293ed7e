#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * now.tv_sec + 1e-3 * now.tv_nsec;
}

int main(int count, char **words) {
    int n = atoi(words[1]);
    double *a = malloc(n * sizeof *a), sum = 0, start = microseconds();
    for (int i = 0; i < n; i++) a[i] = i % 7;
    double filled = microseconds();
    for (int i = 0; i < n; i++) sum += a[i];
    printf("Fill: %.3f\nSum: %.3f\nChecksum = %.1f\n", filled - start, microseconds() - filled, sum);
}
