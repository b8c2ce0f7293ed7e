// Per-work-group timestamps for measure.parallel=true. The timed kernel has none: a second copy makes the
// marks, and runs only when the probe is loaded. Needs -Xclang -fsycl-allow-func-ptr and a CPU device.
#pragma once

#include <sycl/sycl.hpp>

extern "C" {
__attribute__((weak)) void orchestrator_launch_begins(), orchestrator_launch_ends();
__attribute__((weak)) void orchestrator_group_begins(), orchestrator_group_ends();
}

inline size_t index_of(sycl::item<1> item) { return item.get_id(0); }
inline size_t index_of(sycl::nd_item<1> item) { return item.get_global_id(0); }
inline size_t item_count(sycl::range<1> range) { return range.size(); }
inline size_t item_count(sycl::nd_range<1> range) { return range.get_global_range().size(); }

// `body` takes a work-item's global index. `range` is a sycl::range<1> or a sycl::nd_range<1>.
template <typename Range, typename Body> void run_and_wait(sycl::queue &queue, Range range, Body body) {
    if (!orchestrator_launch_begins) {
        queue.parallel_for(range, [=](auto item) { body(index_of(item)); }).wait();
        return;
    }
    // The device has no clock, but its code runs on this process's threads and can call the probe.
    // Were these const, the compiler would put the symbols in the device code, where they cannot be found.
    auto begins = uintptr_t(orchestrator_group_begins), ends = uintptr_t(orchestrator_group_ends);
    const size_t last = item_count(range) - 1;
    orchestrator_launch_begins();
    queue.parallel_for(range, [=](auto item) {
        // One thread runs a group's work-items, in order. The runtime may cut the last group short.
        const auto group = sycl::ext::oneapi::this_work_item::get_work_group<1>();
        if (group.get_local_id(0) == 0) reinterpret_cast<void (*)()>(begins)();
        body(index_of(item));
        if (group.get_local_id(0) == group.get_local_range(0) - 1 || index_of(item) == last)
            reinterpret_cast<void (*)()>(ends)();
    }).wait();
    orchestrator_launch_ends();
}
