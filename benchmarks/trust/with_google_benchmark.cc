// with_google_benchmark [--benchmark_...] LIBRARY ENTRY SIZE PASSES
#include <benchmark/benchmark.h>
#include <dlfcn.h>

#include <cstdlib>

static double *random_array(long size) {
    auto *values = static_cast<double *>(std::aligned_alloc(256, (size * sizeof(double) + 255) / 256 * 256));
    for (long i = 0; i < size; i++) values[i] = drand48();
    return values;
}

int main(int count, char **words) {
    benchmark::Initialize(&count, words);
    using Entry = void (*)(double *, const double *, const double *, long, long);
    const auto entry = reinterpret_cast<Entry>(dlsym(dlopen(words[1], RTLD_NOW), words[2]));
    const long size = std::atol(words[3]), passes = std::atol(words[4]);
    double *a = random_array(size), *b = random_array(size), *c = random_array(size);
    benchmark::RegisterBenchmark(words[2], [=](benchmark::State &state) {
        for (auto _ : state) entry(a, b, c, size, passes);
    })->UseRealTime();
    benchmark::RunSpecifiedBenchmarks();
}
