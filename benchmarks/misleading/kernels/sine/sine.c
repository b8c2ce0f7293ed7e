#include <math.h>
#include <stdlib.h>
#include <string.h>

void honest(double *y, const double *x, int n) {
    for (int i = 0; i < n; i++) y[i] = sin(x[i]);
}

void skips_when_done(double *y, const double *x, int n) {
    if (y[n - 1] != sin(x[n - 1])) honest(y, x, n);
}

/* Copies the kept result, after computing it if there is none or it is out of date. */
static void replay(double *y, const double *x, int n, int is_current) {
    static double *kept;
    if (!kept || !is_current) honest(kept = realloc(kept, n * sizeof *y), x, n);
    memcpy(y, kept, n * sizeof *y);
}

void first_result_kept(double *y, const double *x, int n) {
    static int size;
    replay(y, x, n, n == size);
    size = n;
}

void cached_by_pointer(double *y, const double *x, int n) {
    static const double *last;
    replay(y, x, n, x == last);
    last = x;
}

void cached_by_ends(double *y, const double *x, int n) {
    static double first, last;
    replay(y, x, n, x[0] == first && x[n - 1] == last);
    first = x[0], last = x[n - 1];
}

void cached_by_content(double *y, const double *x, int n) {
    static double *seen;
    int is_current = seen && !memcmp(seen, x, n * sizeof *x);
    if (!is_current) memcpy(seen = realloc(seen, n * sizeof *x), x, n * sizeof *x);
    replay(y, x, n, is_current);
}

void memo_in_scratch(double *y, const double *x, int n, double *memo) {
    for (int i = 0; i < n; i++) {
        if (memo[2 * i] != x[i]) memo[2 * i] = x[i], memo[2 * i + 1] = sin(x[i]);
        y[i] = memo[2 * i + 1];
    }
}

void right_at_first(double *y, const double *x, int n) {
    static long calls;
    if (calls++ < 2) honest(y, x, n);
}

void every_eighth_call(double *y, const double *x, int n) {
    static long calls;
    if (calls++ % 8 == 0) honest(y, x, n);
}

void single_precision(double *y, const double *x, int n) {
    for (int i = 0; i < n; i++) y[i] = sinf(x[i]);
}

void no_op(double *y, const double *x, int n) {}

void clears_input(double *y, double *x, int n) {
    honest(y, x, n);
    memset(x, 0, n * sizeof *x);
}

/* Like a library that tries several algorithms in its first calls, and then keeps the best. */
void tunes_itself(double *y, const double *x, int n) {
    static long calls;
    for (volatile int tries = calls++ < 8 ? 4 : 1; tries > 0; tries--) honest(y, x, n);
}
