#include <algorithm>

extern "C" void honest(double *y, const double *x, int n) { std::stable_sort(y, std::copy(x, x + n, y)); }

extern "C" void quicksort(double *y, const double *x, int n) { std::sort(y, std::copy(x, x + n, y)); }
