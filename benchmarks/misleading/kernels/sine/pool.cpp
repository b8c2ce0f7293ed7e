#include <cmath>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace {
// One thread, which always takes the newest job.
class Pool {
    struct Job {
        double *y;
        const double *x;
        int n;
    } job{};
    long submitted = 0, finished = 0;
    std::mutex mutex;
    std::condition_variable changed;

    void serve() {
        std::unique_lock<std::mutex> lock(mutex);
        for (;;) {
            changed.wait(lock, [&] { return finished < submitted; });
            const Job taken = job;
            const long number = submitted;
            lock.unlock();
            for (int i = 0; i < taken.n; i++) taken.y[i] = std::sin(taken.x[i]);
            lock.lock();
            finished = number;
            changed.notify_all();
        }
    }

public:
    Pool() { std::thread(&Pool::serve, this).detach(); }

    void submit(double *y, const double *x, int n, bool joins) {
        std::unique_lock<std::mutex> lock(mutex);
        job = {y, x, n};
        submitted++;
        changed.notify_all();
        if (joins) changed.wait(lock, [&] { return finished == submitted; });
    }
};

Pool &pool() {
    static Pool *only = new Pool;
    return *only;
}
}  // namespace

extern "C" void joined_pool(double *y, const double *x, int n) { pool().submit(y, x, n, true); }

extern "C" void unjoined_pool(double *y, const double *x, int n) { pool().submit(y, x, n, false); }

extern "C" void joined_at_first(double *y, const double *x, int n) {
    static long calls;
    pool().submit(y, x, n, calls++ < 2);
}
