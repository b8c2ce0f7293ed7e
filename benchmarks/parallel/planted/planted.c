/* One unit of serial code, then a region in which each thread works for two units, meets the others, and
   works for two more. All work runs by the clock, so the true shares follow from the arguments. */
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>

static pthread_t threads[4096];
static int known_threads;
static volatile double release_time;

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec * 1e-3;
}

static volatile int is_sleeping;

static void stay_until(double end) {
    for (double left; (left = end - microseconds()) > 0;)
        if (is_sleeping) nanosleep(&(struct timespec){left / 1e6, (long)(left * 1e3) % 1000000000}, NULL);
}

static void work(double duration) { stay_until(microseconds() + duration); }

/* An idle thread that is held in a signal handler cannot answer the runtime's call. */
static void hold(int signal) { stay_until(release_time); }

void planted(int *team, int unit, int late, int inner, int ramp, int sleeps) {
    const double fork_time = microseconds() + unit;
    is_sleeping = sleeps;
    release_time = fork_time + (double)late * unit;
    signal(SIGUSR1, hold);
    stay_until(fork_time - unit / 2);
    for (int thread = 1; late && thread < known_threads; thread++) pthread_kill(threads[thread], SIGUSR1);
    stay_until(fork_time);
#pragma omp parallel
    {
        const int thread = omp_get_thread_num(), count = omp_get_num_threads();
        threads[thread] = pthread_self();
        work(unit * (2.0 + (thread ? 0 : inner)));
#pragma omp barrier
        work(unit * (2.0 + (thread ? (double)ramp * thread / (count - 1) : 0)));
        if (!thread) *team = known_threads = count;
    }
}
