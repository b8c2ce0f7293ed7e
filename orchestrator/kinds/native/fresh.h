/* Calls that cannot gain from earlier ones. kinds/shared/fresh_calls.py does the same in Python, and explains it. */

#define HEAD_BYTES 8
#define CACHE_LINE 64
#define LARGEST_FLUSHED ((size_t)64 << 20)
#define REPEATS 3

/* Whether other cores can hold lines of the arrays. */
static int has_many_cores;

/* Leaves the caches in one state, whichever contents the arrays have just been given. */
static void settle_caches(void) {
    for (struct argument *a = arguments; a < arguments + argument_count; a++) {
        if (a->role == SCALAR || a->bytes > LARGEST_FLUSHED) continue;
        if (has_many_cores && a->role == READ_ONLY) evict(a);
        volatile unsigned char *bytes = a->data;
        for (size_t offset = 0; offset < a->bytes; offset += CACHE_LINE) {
            unsigned char byte = bytes[offset];
            if (a->role != READ_ONLY) bytes[offset] = byte;
        }
    }
    if (cold) evict_arrays();
}

static void stage(enum inputs inputs, int keeps_outputs) {
    choose_inputs(inputs);
    if (!keeps_outputs) poison_arrays();
    restore_arrays();
    settle_caches();
}

static size_t head_bytes(const struct argument *a) {
    return a->role == POISONED && a->is_output ? (a->bytes < HEAD_BYTES ? a->bytes : HEAD_BYTES) : 0;
}

/* The first bytes of the outputs, mixed into one number. */
static uint64_t heads(void) {
    uint64_t mixed = 0;
    for (struct argument *a = arguments; a < arguments + argument_count; a++)
        for (size_t i = 0; i < head_bytes(a); i++) mixed = mixed * 1099511628211u + a->data[i] + 1;
    return mixed;
}

static void spoil_heads(void) {
    for (struct argument *a = arguments; a < arguments + argument_count; a++)
        for (size_t i = 0; i < head_bytes(a); i++) a->data[i] ^= 0xFF;
}

/* The staged calls that left their poisoned outputs as they were. */
static int idle_calls;

static double time_staged_call(enum inputs inputs, int keeps_outputs) {
    stage(inputs, keeps_outputs);
    uint64_t before = heads();
    int64_t taken = time_calls(entry, values, 1, NULL);
    idle_calls += !keeps_outputs && heads() == before;
    return without_clock_cost(taken);
}

/* The first call on the main inputs, after the process has warmed up on the others. */
static double time_fresh_call(void) {
    double seconds = time_staged_call(OTHER_INPUTS, 0);
    report_time("first", seconds);
    for (int i = 1; i < REPEATS && seconds < SLOW_CALL_SECONDS; i++) seconds = time_staged_call(OTHER_INPUTS, 0);
    return time_staged_call(MAIN_INPUTS, 0);
}

/* A call that is staged in the same way, but finds all as the call before left it. */
static double time_repeated_call(void) {
    double fastest = time_staged_call(MAIN_INPUTS, 1);
    for (int i = 1; i < REPEATS && fastest < SLOW_CALL_SECONDS; i++) {
        double seconds = time_staged_call(MAIN_INPUTS, 1);
        if (seconds < fastest) fastest = seconds;
    }
    return fastest;
}

static void require_no_idle_call(void) {
    if (idle_calls) fail("wrong", "some of its calls left the outputs as they were, and so skipped their work");
}

/* The checked call comes last, so that it is like the timed ones: not the kernel's first. */
static void make_checked_call(double seconds) {
    if (seconds < SLOW_CALL_SECONDS) time_staged_call(OTHER_INPUTS, 0);
    stage(MAIN_INPUTS, 0);
    uint64_t before = heads();
    int64_t taken = time_calls(entry, values, 1, NULL);
    seal_outputs();
    report_time("checked", without_clock_cost(taken));
    dump_outputs();
    if (heads() != before) {
        require_no_idle_call();
        dprintf(result_file, "writes_heads 1\n");
    }
}
