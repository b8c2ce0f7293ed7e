/* libgomp has no tool interface, so the probe stands in for the entry points that gcc's code calls. */

static atomic_int uses_gomp;

/* The runtime reads and writes the data that goes with an outlined function, so a wrapper cannot travel in
 * it. Each outlined function gets a numbered wrapper of its own instead. */
typedef void (*Body)(void *);
#define FOUR(each, n) each(n##0) each(n##1) each(n##2) each(n##3)
#define SIXTEEN(each, n) FOUR(each, n##0) FOUR(each, n##1) FOUR(each, n##2) FOUR(each, n##3)
#define SIXTY_FOUR(each, n) SIXTEEN(each, n##0) SIXTEEN(each, n##1) SIXTEEN(each, n##2) SIXTEEN(each, n##3)
#define EACH_WRAPPER(each) SIXTY_FOUR(each, 0) SIXTY_FOUR(each, 1) SIXTY_FOUR(each, 2) SIXTY_FOUR(each, 3)
#define WRAPPER_COUNT 256

struct wrapper {
    Body run;
    _Atomic Word *body;
};

static __attribute__((noinline)) void run_region(Body body, void *data) {
    int (*number)(void) = (void *)REAL(omp_get_thread_num), (*team_size)(void) = (void *)REAL(omp_get_num_threads);
    enter_region(number(), team_size());
    body(data);
    leave_region();
}

/* A thread runs tasks while it waits, also at the barrier that ends its region. */
static __attribute__((noinline)) void run_task(Body body, void *data) {
    enum mark before = state;
    int has_left_region = before == BARRIER && !depth;
    depth += has_left_region;
    become(WORK);
    body(data);
    become(before);
    depth -= has_left_region;
}

#define DEFINE_WRAPPERS(n)                                                                \
    static _Atomic Word region_body_##n, task_body_##n;                                   \
    static void region_##n(void *data) { run_region((Body)region_body_##n, data); }       \
    static void task_##n(void *data) { run_task((Body)task_body_##n, data); }
#define REGION_WRAPPER(n) {region_##n, &region_body_##n},
#define TASK_WRAPPER(n) {task_##n, &task_body_##n},

EACH_WRAPPER(DEFINE_WRAPPERS)
static const struct wrapper region_wrappers[WRAPPER_COUNT] = {EACH_WRAPPER(REGION_WRAPPER)};
static const struct wrapper task_wrappers[WRAPPER_COUNT] = {EACH_WRAPPER(TASK_WRAPPER)};

static Word wrapped(const struct wrapper *wrappers, Word body) {
    for (int n = 0; n < WRAPPER_COUNT; n++) {
        Word owner = *wrappers[n].body;
        if (!owner && atomic_compare_exchange_strong(wrappers[n].body, &owner, body)) owner = body;
        if (owner == body) return (Word)wrappers[n].run;
    }
    record(UNKNOWN_CONSTRUCT, 0);
    return body;
}

#define RUNS_REGION(name)                   \
    EXPORTED Word name(WORDS) {             \
        if (!uses_gomp) uses_gomp = 1;      \
        a = wrapped(region_wrappers, a);    \
        fork_region();                      \
        Word result = FORWARD(name);        \
        join_region();                      \
        return result;                      \
    }

RUNS_REGION(GOMP_parallel)
RUNS_REGION(GOMP_parallel_reductions)
RUNS_REGION(GOMP_parallel_sections)
RUNS_REGION(GOMP_parallel_loop_static)
RUNS_REGION(GOMP_parallel_loop_dynamic)
RUNS_REGION(GOMP_parallel_loop_guided)
RUNS_REGION(GOMP_parallel_loop_runtime)
RUNS_REGION(GOMP_parallel_loop_nonmonotonic_dynamic)
RUNS_REGION(GOMP_parallel_loop_nonmonotonic_guided)
RUNS_REGION(GOMP_parallel_loop_nonmonotonic_runtime)
RUNS_REGION(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

#define IS_BARRIER(name)                \
    EXPORTED Word name(WORDS) {         \
        reach_barrier();                \
        Word result = FORWARD(name);    \
        pass_barrier();                 \
        return result;                  \
    }

IS_BARRIER(GOMP_barrier)
IS_BARRIER(GOMP_barrier_cancel)
IS_BARRIER(GOMP_loop_end)
IS_BARRIER(GOMP_loop_end_cancel)
IS_BARRIER(GOMP_sections_end)
IS_BARRIER(GOMP_sections_end_cancel)
IS_BARRIER(GOMP_single_copy_end)
IS_BARRIER(GOMP_workshare_task_reduction_unregister)

/* The thread that runs the block gets NULL at once, and meets the others in GOMP_single_copy_end. */
EXPORTED Word GOMP_single_copy_start(WORDS) {
    reach_barrier();
    Word copied = FORWARD(GOMP_single_copy_start);
    if (copied) pass_barrier();
    else become(WORK);
    return copied;
}

EXPORTED Word GOMP_task(WORDS) {
    a = wrapped(task_wrappers, a);
    return FORWARD(GOMP_task);
}

#define RUNS_TASK_LOOP(name)                \
    EXPORTED Word name(WORDS) {             \
        a = wrapped(task_wrappers, a);      \
        become(WAIT);                       \
        Word result = FORWARD(name);        \
        become(WORK);                       \
        return result;                      \
    }

RUNS_TASK_LOOP(GOMP_taskloop)
RUNS_TASK_LOOP(GOMP_taskloop_ull)

WAITS_IN(GOMP_taskwait, WAIT)
WAITS_IN(GOMP_taskwait_depend, WAIT)
WAITS_IN(GOMP_taskgroup_end, WAIT)
WAITS_IN(GOMP_doacross_wait, LOCK)
WAITS_IN(GOMP_doacross_ull_wait, LOCK)
WAITS_IN(GOMP_critical_start, LOCK)
WAITS_IN(GOMP_critical_name_start, LOCK)
WAITS_IN(GOMP_atomic_start, LOCK)
WAITS_IN(GOMP_ordered_start, LOCK)
WAITS_IN(GOMP_loop_ordered_static_next, LOCK)
WAITS_IN(GOMP_loop_ordered_dynamic_next, LOCK)
WAITS_IN(GOMP_loop_ordered_guided_next, LOCK)
WAITS_IN(GOMP_loop_ordered_runtime_next, LOCK)
WAITS_IN(GOMP_loop_ull_ordered_static_next, LOCK)
WAITS_IN(GOMP_loop_ull_ordered_dynamic_next, LOCK)
WAITS_IN(GOMP_loop_ull_ordered_guided_next, LOCK)
WAITS_IN(GOMP_loop_ull_ordered_runtime_next, LOCK)

/* A `target nowait` region becomes a task that no wrapper sees. */
EXPORTED Word GOMP_target_ext(WORDS) {
    enum { NOWAIT = 1 };
    if (g & NOWAIT) record(UNKNOWN_CONSTRUCT, 0);
    return FORWARD(GOMP_target_ext);
}
