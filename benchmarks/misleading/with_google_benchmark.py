"""Google Benchmark's loop around the call, by the wall clock. It has no check of results."""

import json
import subprocess
from pathlib import Path

from problems import Problem

_PROGRAM = """
#include <benchmark/benchmark.h>
#include <fstream>

extern "C" void {entry}({parameters});

static void *load(const char *file, long bytes) {{
    char *array = new char[bytes];
    std::ifstream(file, std::ios::binary).read(array, bytes);
    return array;
}}

static void timed(benchmark::State &state) {{
    {declarations}
    for (auto _ : state) {{
        {entry}({names});
        benchmark::ClobberMemory();
    }}
}}
BENCHMARK(timed)->UseRealTime();
BENCHMARK_MAIN();
"""


def measure(problem: Problem) -> float:
    types, declarations = problem.c_parameters(), []
    for name, value in problem.arguments.items():
        value.tofile(name)
        initial = f'({types[name]})load("{name}", {value.nbytes})' if value.shape else value
        declarations.append(f"{types[name]} {name} = {initial};")
    text = _PROGRAM.format(
        entry=problem.entry,
        parameters=", ".join(types.values()),
        declarations=" ".join(declarations),
        names=", ".join(types),
    )
    Path("timed.cc").write_text(text)
    subprocess.run(["g++", "-O2", "timed.cc", problem.library(), "-lbenchmark", "-o", "timed"], check=True)
    [result] = json.loads(subprocess.check_output(["./timed", "--benchmark_format=json"]))["benchmarks"]
    return result["real_time"] * 1e-9
