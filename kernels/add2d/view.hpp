#pragma once

// A strided array behind an operator, as a SYCL accessor or a Kokkos view presents it.
template <typename T> struct View {
    T *data;
    long stride;
    T &operator()(int y, int x) const { return data[y * stride + x]; }
};
