/* The functions that the probe stands in for. Fortran's bindings call the PMPI_ names, so it takes both. */
#define EXPORT_BOTH(name) EXPORTED __typeof__(PMPI_##name) MPI_##name __attribute__((alias("PMPI_" #name)));
#define ARGUMENTS {a, b, c, d, e, f, g, h, i, j, k, l}

static int begin(struct call *call) {
    if (!is_logging || is_inside || full_since) return 0;
    is_inside = 1;
    call->kind = CALL, call->start = now();
    return 1;
}

static int finish(struct call *call) {
    if (call->has_lock) pthread_mutex_unlock(&slots_lock);
    log_call(call->kind, call->start);
    is_inside = 0;
    return call->result;
}

#define STAND_IN(name, family, ...) \
    EXPORTED int PMPI_##name(WORDS) { \
        struct call call = {REAL(name), ARGUMENTS}; \
        if (!begin(&call)) return FORWARD(call.real, call.arguments); \
        family(&call, ##__VA_ARGS__); \
        return finish(&call); \
    } \
    EXPORT_BOTH(name)

/* With its twin for large counts. */
#define COUNTED(name, ...) STAND_IN(name, __VA_ARGS__) STAND_IN(name##_c, __VA_ARGS__)

#define SENDS(name, later) COUNTED(name, sending) COUNTED(later, posting, SEND) COUNTED(name##_init, preparing, SEND)
SENDS(Send, Isend)
SENDS(Ssend, Issend)
SENDS(Bsend, Ibsend)
SENDS(Rsend, Irsend)

COUNTED(Recv, receiving, 5, 6, NONE, NONE, NONE)
COUNTED(Irecv, posting, RECEIVE)
COUNTED(Recv_init, preparing, RECEIVE)
COUNTED(Sendrecv, receiving, 10, 11, NONE, 3, 4)
COUNTED(Sendrecv_replace, receiving, 7, 8, NONE, 3, 4)
STAND_IN(Mprobe, receiving, 2, 4, NONE, NONE, NONE)
STAND_IN(Improbe, receiving, 2, 5, 3, NONE, NONE)
COUNTED(Mrecv, timed, CALL)
COUNTED(Imrecv, timed, CALL)
STAND_IN(Probe, timed, PROBE)
STAND_IN(Iprobe, timed, PROBE)
STAND_IN(Request_get_status, timed, POLL)

STAND_IN(Start, starting, 0)
STAND_IN(Startall, starting, 1)
STAND_IN(Wait, completing, ALL, 0, NONE, 1)
STAND_IN(Test, completing, ALL, 0, 1, 2)
STAND_IN(Waitall, completing, ALL, 1, NONE, 2)
STAND_IN(Testall, completing, ALL, 1, 2, 3)
STAND_IN(Waitany, completing, ANY, 1, NONE, 3)
STAND_IN(Testany, completing, ANY, 1, 3, 4)
STAND_IN(Waitsome, completing, SOME, 1, NONE, 4)
STAND_IN(Testsome, completing, SOME, 1, NONE, 4)
STAND_IN(Cancel, cancelling, 0)
STAND_IN(Request_free, freeing, 0)

/* No member leaves a COLLECTIVE_OF_ALL before the last has come. */
#define COLLECTIVES(name, later, ...) COUNTED(name, joining, __VA_ARGS__) COUNTED(later, joining_later, __VA_ARGS__)
STAND_IN(Barrier, joining, COLLECTIVE_OF_ALL, 0)
STAND_IN(Ibarrier, joining_later, COLLECTIVE_OF_ALL, 0)
COLLECTIVES(Allreduce, Iallreduce, COLLECTIVE_OF_ALL, 5)
COLLECTIVES(Allgather, Iallgather, COLLECTIVE_OF_ALL, 6)
COLLECTIVES(Alltoall, Ialltoall, COLLECTIVE_OF_ALL, 6)
COLLECTIVES(Reduce_scatter_block, Ireduce_scatter_block, COLLECTIVE_OF_ALL, 5)
COLLECTIVES(Reduce_scatter, Ireduce_scatter, COLLECTIVE, 5)
COLLECTIVES(Allgatherv, Iallgatherv, COLLECTIVE, 7)
COLLECTIVES(Alltoallv, Ialltoallv, COLLECTIVE, 8)
COLLECTIVES(Alltoallw, Ialltoallw, COLLECTIVE, 8)
COLLECTIVES(Bcast, Ibcast, COLLECTIVE, 4)
COLLECTIVES(Reduce, Ireduce, COLLECTIVE, 6)
COLLECTIVES(Gather, Igather, COLLECTIVE, 7)
COLLECTIVES(Gatherv, Igatherv, COLLECTIVE, 8)
COLLECTIVES(Scatter, Iscatter, COLLECTIVE, 7)
COLLECTIVES(Scatterv, Iscatterv, COLLECTIVE, 8)
COLLECTIVES(Scan, Iscan, COLLECTIVE, 5)
COLLECTIVES(Exscan, Iexscan, COLLECTIVE, 5)
COLLECTIVES(Neighbor_allgather, Ineighbor_allgather, COLLECTIVE, 6)
COLLECTIVES(Neighbor_allgatherv, Ineighbor_allgatherv, COLLECTIVE, 7)
COLLECTIVES(Neighbor_alltoall, Ineighbor_alltoall, COLLECTIVE, 6)
COLLECTIVES(Neighbor_alltoallv, Ineighbor_alltoallv, COLLECTIVE, 8)
COLLECTIVES(Neighbor_alltoallw, Ineighbor_alltoallw, COLLECTIVE, 8)

STAND_IN(Comm_dup, joining, COLLECTIVE, 0)
STAND_IN(Comm_dup_with_info, joining, COLLECTIVE, 0)
STAND_IN(Comm_create, joining, COLLECTIVE, 0)
STAND_IN(Comm_split, joining, COLLECTIVE, 0)
STAND_IN(Comm_split_type, joining, COLLECTIVE, 0)
STAND_IN(Cart_create, joining, COLLECTIVE, 0)
STAND_IN(Cart_sub, joining, COLLECTIVE, 0)
STAND_IN(Graph_create, joining, COLLECTIVE, 0)
STAND_IN(Dist_graph_create, joining, COLLECTIVE, 0)
STAND_IN(Dist_graph_create_adjacent, joining, COLLECTIVE, 0)
STAND_IN(Comm_create_group, timed, CALL)
STAND_IN(Comm_free, freeing, 0)
STAND_IN(Comm_disconnect, freeing, 0)

COUNTED(Win_create, joining, COLLECTIVE, 4)
COUNTED(Win_allocate, joining, COLLECTIVE, 3)
COUNTED(Win_allocate_shared, joining, COLLECTIVE, 3)
STAND_IN(Win_create_dynamic, joining, COLLECTIVE, 1)
STAND_IN(Win_fence, fencing, 1)
COUNTED(Put, timed, CALL)
COUNTED(Get, timed, CALL)
COUNTED(Accumulate, timed, CALL)
COUNTED(Rput, timed, CALL)
COUNTED(Rget, timed, CALL)
COUNTED(Raccumulate, timed, CALL)
COUNTED(Get_accumulate, timed, ONE_SIDED)
STAND_IN(Fetch_and_op, timed, ONE_SIDED)
STAND_IN(Compare_and_swap, timed, ONE_SIDED)
STAND_IN(Win_lock, timed, ONE_SIDED)
STAND_IN(Win_lock_all, timed, ONE_SIDED)
STAND_IN(Win_unlock, timed, ONE_SIDED)
STAND_IN(Win_unlock_all, timed, ONE_SIDED)
STAND_IN(Win_flush, timed, ONE_SIDED)
STAND_IN(Win_flush_all, timed, ONE_SIDED)
STAND_IN(Win_flush_local, timed, ONE_SIDED)
STAND_IN(Win_flush_local_all, timed, ONE_SIDED)
STAND_IN(Win_post, timed, ONE_SIDED)
STAND_IN(Win_test, timed, ONE_SIDED)
STAND_IN(Win_start, timed, ONE_SIDED)
STAND_IN(Win_complete, timed, ONE_SIDED)
STAND_IN(Win_wait, timed, ONE_SIDED)
STAND_IN(Win_free, timed, ONE_SIDED)
