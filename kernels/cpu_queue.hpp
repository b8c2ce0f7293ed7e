// The queue of the SYCL variants. They pass host pointers, which only a CPU device is sure to accept.
#pragma once

#include <sycl/sycl.hpp>

inline sycl::queue &cpu_queue() {
    // Never destroyed: at exit, the SYCL runtime may be gone before this library's destructors run.
    static sycl::queue *queue = new sycl::queue(sycl::cpu_selector_v, sycl::property::queue::in_order());
    return *queue;
}

inline size_t round_up(size_t count, size_t step) { return (count + step - 1) / step * step; }
