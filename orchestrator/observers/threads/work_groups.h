/* A runtime that says nothing of its threads: the kernel itself marks each launch and work-group. */

static atomic_int marks_groups, group_threads;
static PER_THREAD int has_number;

EXPORTED void orchestrator_launch_begins(void) {
    marks_groups = 1;
    record(FORK, 0);
}

EXPORTED void orchestrator_launch_ends(void) { record(JOIN, 0); }

EXPORTED void orchestrator_group_begins(void) {
    if (!has_number) has_number = 1, thread_number = group_threads++;
    record(GROUP_BEGINS, 0);
}

EXPORTED void orchestrator_group_ends(void) { record(GROUP_ENDS, 0); }
