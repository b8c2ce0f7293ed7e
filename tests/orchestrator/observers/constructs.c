/* Each case keeps two threads busy for a known number of units. Work is a sleep, which load hardly changes. */
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void work(int units) { usleep(units * 25000); }

static void *work_one(void *unused) {
    work(1);
    return unused;
}

static void combined_loops(void) {
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 2; i++) work(i ? 1 : 2);
#pragma omp parallel sections
    {
#pragma omp section
        work(2);
#pragma omp section
        work(1);
    }
}

static void nowait(void) {
#pragma omp parallel
    {
#pragma omp for schedule(static) nowait
        for (int i = 0; i < 2; i++) work(i ? 1 : 3);
#pragma omp for schedule(static)
        for (int i = 0; i < 2; i++) work(i ? 3 : 1);
    }
}

static void inner_barriers(void) {
    int sum = 0;
#pragma omp parallel
    {
        int copied = 0;
#pragma omp single copyprivate(copied)
        work(copied = 2);
#pragma omp for schedule(guided) reduction(+ : sum)
        for (int i = 0; i < 2; i++) work(i ? 0 : copied), sum += copied;
    }
    if (sum != 4) abort();
}

static void tasks(void) {
#pragma omp parallel
#pragma omp master
    {
#pragma omp taskloop num_tasks(2)
        for (int i = 0; i < 2; i++) work(i ? 2 : 1);
        for (int i = 0; i < 2; i++) {
#pragma omp task
            work(i ? 2 : 1);
        }
    }
}

static void locks(void) {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel
    {
#pragma omp critical
        work(1);
#pragma omp barrier
        omp_set_lock(&lock);
        work(1);
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
}

static void small_teams(void) {
    work(1);
#pragma omp parallel num_threads(1)
    work(1);
#pragma omp parallel
#pragma omp parallel num_threads(1)
    {
        work(2);
#pragma omp barrier
    }
}

static void nested(void) {
    omp_set_max_active_levels(2);
#pragma omp parallel
#pragma omp parallel num_threads(2)
    work(0);
}

static void own_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work_one, NULL);
#pragma omp parallel
    work(0);
    pthread_join(thread, NULL);
}

static void no_region(void) {}

static void dies_when_probed(void) {
    if (getenv("OMP_TOOL")) abort();
}

void run(int *done, int which) {
    void (*const cases[])(void) = {combined_loops, nowait, inner_barriers, tasks,     locks,
                                   small_teams,    nested, own_thread,     no_region, dies_when_probed};
    cases[which - 1]();
    *done = 1;
}
