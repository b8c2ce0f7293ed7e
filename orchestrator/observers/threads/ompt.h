/* LLVM's and Intel's runtimes report through OMPT. The numbers are the OpenMP 5 standard's: gcc, which builds
 * the probe, has no omp-tools.h. When such a runtime serves gcc's code, gomp.h has seen it all already. */

enum { OMPT_BEGIN = 1, OMPT_INITIAL_TASK = 1, OMPT_LEAGUE = 0x40000000, OMPT_SET_ALWAYS = 5 };
enum { OMPT_TASKWAIT = 5, OMPT_TASKGROUP = 6, OMPT_FIRST_CONSTRUCT_MUTEX = 5 };
typedef uint64_t OmptData;

static void on_parallel_begin(OmptData *task, const void *frame, OmptData *region, unsigned asked, int flags) {
    if (flags & OMPT_LEAGUE) record(UNKNOWN_CONSTRUCT, 0);
    if (!uses_gomp) fork_region();
}

static void on_parallel_end(void) {
    if (!uses_gomp) join_region();
}

static void on_implicit_task(int end, OmptData *region, OmptData *task, unsigned team_size, unsigned number, int flags) {
    if (uses_gomp || flags & OMPT_INITIAL_TASK) return;
    if (end == OMPT_BEGIN) enter_region(number, team_size);
    else leave_region();
}

/* The barrier that ends a region is left without a `region`, and by a worker only when the next one starts. */
static void on_wait(int kind, int end, OmptData *region) {
    if (uses_gomp) return;
    if (kind == OMPT_TASKWAIT || kind == OMPT_TASKGROUP) become(end == OMPT_BEGIN ? WAIT : WORK);
    else if (end == OMPT_BEGIN) reach_barrier();
    else if (region) pass_barrier();
}

/* A suspended task keeps what it was waiting for. A new one holds 0. */
static void on_task_switch(OmptData *suspended, int status, OmptData *resumed) {
    if (uses_gomp || !resumed) return;
    *suspended = state;
    become(*resumed ? *resumed : WORK);
}

/* Critical, atomic and ordered. threads.h sees the locks, which can be tested without being acquired. */
static void on_mutex_wanted(int kind) {
    if (!uses_gomp && kind >= OMPT_FIRST_CONSTRUCT_MUTEX) become(LOCK);
}

static void on_mutex_acquired(int kind) {
    if (!uses_gomp && kind >= OMPT_FIRST_CONSTRUCT_MUTEX) become(WORK);
}

/* OMPT does not report these waits. */
WAITS_IN(__kmpc_doacross_wait, LOCK)
WAITS_IN(__kmpc_omp_wait_deps, WAIT)
WAITS_IN(__kmpc_omp_taskwait_deps_51, WAIT)

static int subscribe(void *(*look_up)(const char *)) {
    int (*set_callback)(int, void *) = look_up("ompt_set_callback");
    const struct { int event; void *callback; } wanted[] = {
        {3, on_parallel_begin}, {4, on_parallel_end}, {6, on_task_switch}, {7, on_implicit_task},
        {16, on_wait}, {26, on_mutex_wanted}, {27, on_mutex_acquired},
    };
    /* With a part of the events, the shares would be wrong. */
    for (size_t n = 0; n < sizeof wanted / sizeof *wanted; n++)
        if (set_callback(wanted[n].event, wanted[n].callback) != OMPT_SET_ALWAYS) return 0;
    return 1;
}

static void unsubscribe(void) {}

EXPORTED void *ompt_start_tool(void) {
    static struct { void *initialize, *finalize; OmptData data; } tool = {subscribe, unsubscribe, 0};
    return &tool;
}
