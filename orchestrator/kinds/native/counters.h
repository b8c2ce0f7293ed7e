/* Hardware counters, where the system allows. They are off during every timed call. */
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

static struct counter {
    const char *name;
    int event, file;
} counters[] = {
    {"cycles", PERF_COUNT_HW_CPU_CYCLES, -1},
    {"instructions", PERF_COUNT_HW_INSTRUCTIONS, -1},
    {"cache_misses", PERF_COUNT_HW_CACHE_MISSES, -1},
};
#define EACH_COUNTER(c) for (struct counter *c = counters; c < counters + sizeof counters / sizeof *c; c++)

/* Before the kernel starts threads, so that they inherit the counters. */
static void open_counters(void) {
    EACH_COUNTER(c) {
        struct perf_event_attr attributes = {
            .type = PERF_TYPE_HARDWARE, .size = sizeof attributes, .config = c->event,
            .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
            .disabled = 1, .inherit = 1, .exclude_kernel = 1, .exclude_hv = 1,
        };
        c->file = syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
    }
}

static void switch_counters(int on) {
    EACH_COUNTER(c) if (c->file >= 0) ioctl(c->file, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static void report_counters(long calls) {
    EACH_COUNTER(c) {
        struct { uint64_t count, enabled, running; } reading;
        /* A counter that had to take turns with others gives no true count. */
        if (c->file >= 0 && read(c->file, &reading, sizeof reading) > 0 && reading.running &&
            reading.running == reading.enabled)
            dprintf(result_file, "%s %ld\n", c->name, (long)(reading.count / calls));
    }
}
