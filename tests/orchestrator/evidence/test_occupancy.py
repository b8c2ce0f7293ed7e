import itertools
import shutil
import subprocess
from pathlib import Path

import pytest

from orchestrator.evidence.cuda import cuda_evidence
from orchestrator.evidence.occupancy import TARGETS, occupancy
from orchestrator.model.evidence import CudaKernel, Evidence


def of(arch, threads, dynamic=0, **kernel):
    kernels = {"k": CudaKernel(**{"shared_bytes": 0, **kernel})}
    return occupancy(Evidence("cuda", arch=arch, kernels=kernels), "k", threads, dynamic)


def test_each_limit_is_named():
    assert of("sm_90", 256, registers=32) == (1.0, "none")
    assert of("sm_90a", 256, registers=63) == (0.5, "registers")
    assert of("sm_90", 32, registers=32) == (0.5, "block size")
    assert of("sm_80", 256, 40_000, registers=32, shared_bytes=10_000) == (0.375, "shared memory")
    assert of("sm_90", 64, registers=32, barriers=16) == (0.125, "barriers")
    assert of("sm_107", 32, registers=32) == (0.5, "block size")
    assert of("sm_107", 256, registers=128) == (0.5, "registers")
    assert of("sm_90", 1024, registers=128) == (0.0, "registers")
    assert of("sm_90", 256, registers=32, max_threads=128) == (0.0, "block size")


def test_what_is_not_known_is_not_guessed():
    assert of("compute_80", 256, registers=32) is None
    assert of("sm_999", 256, registers=32) is None
    assert of("sm_90", 256) is None
    assert occupancy(Evidence(), "k", 256, 0) is None


CALCULATOR = """
#include <cstdio>
#include <cuda_occupancy.h>
int main() {
    cudaOccDeviceProp d; cudaOccFuncAttributes f; cudaOccDeviceState state; int threads;
    d.maxThreadsPerBlock = f.maxThreadsPerBlock = 1024; d.warpSize = 32; d.numSms = 1;
    d.regsPerBlock = d.regsPerMultiprocessor = 65536; d.sharedMemPerBlock = 49152;
    f.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    while (scanf("%d %d %d %zu %d %d %zu %d",
                 &d.computeMajor, &d.computeMinor, &d.maxThreadsPerMultiprocessor,
                 &d.sharedMemPerMultiprocessor, &f.numRegs, &threads, &f.maxDynamicSharedSizeBytes,
                 &f.numBlockBarriers) == 8) {
        d.reservedSharedMemPerBlock = d.computeMajor >= 8 ? 1024 : 0;
        d.sharedMemPerBlockOptin = d.sharedMemPerMultiprocessor - d.reservedSharedMemPerBlock;
        cudaOccResult result;
        size_t dynamic = f.maxDynamicSharedSizeBytes;
        if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &d, &f, &state, threads, dynamic)) return 1;
        printf("%d\\n", result.activeBlocksPerMultiprocessor);
    }
}"""
NVCC = shutil.which("nvcc")
HEADERS = [
    path
    for path in (Path("/usr/local/cuda/include"), Path(NVCC or "/").resolve().parent.parent / "include")
    if (path / "cuda_occupancy.h").exists()
]
THREADS = (1, 32, 33, 64, 96, 128, 160, 192, 256, 320, 384, 512, 640, 768, 1000, 1024)


@pytest.mark.skipif(not HEADERS, reason="needs the CUDA toolkit's cuda_occupancy.h")
def test_every_target_agrees_with_the_toolkits_calculator(tmp_path):
    (tmp_path / "main.cpp").write_text(CALCULATOR)
    subprocess.run(["g++", f"-I{HEADERS[0]}", "main.cpp", "-o", "main"], cwd=tmp_path, check=True)
    # The release that added sm_107 also halved the barriers of sm_103.
    is_recent = "328 * 1024" in (HEADERS[0] / "cuda_occupancy.h").read_text()
    targets = [sm for sm in TARGETS if is_recent or sm not in (103, 107)]
    settings = list(
        itertools.product(
            targets, (8, 32, 33, 41, 63, 72, 100, 168, 255), THREADS, (0, 2300, 7169, 49152), (0, 1, 5)
        )
    )
    lines = [
        f"{sm // 10} {sm % 10} {TARGETS[sm].warps * 32} {TARGETS[sm].shared_kib * 1024} "
        f"{' '.join(map(str, rest))}"
        for sm, *rest in settings
    ]
    blocks = subprocess.check_output([tmp_path / "main"], input="\n".join(lines), text=True).split()
    for (sm, registers, threads, shared, barriers), count in zip(settings, blocks, strict=True):
        ours = of(f"sm_{sm}", threads, shared, registers=registers, barriers=barriers)[0]
        assert ours == int(count) * -(-threads // 32) / TARGETS[sm].warps, (
            sm,
            registers,
            threads,
            shared,
            barriers,
        )


HUNGRY = """
extern "C" __global__ void hungry(float *a, int n) {
    float v[VALUES];
#if SHARED
    __shared__ float tile[SHARED];
    tile[threadIdx.x % SHARED] = a[threadIdx.x];
    __syncthreads();
    a[0] = tile[n];
#endif
#pragma unroll
    for (int i = 0; i < VALUES; i++) v[i] = a[i * n];
    for (int k = 0; k < n; k++)
#pragma unroll
        for (int i = 0; i < VALUES; i++) v[i] = v[i] * v[(i + 1) % VALUES] + k;
#pragma unroll
    for (int i = 0; i < VALUES; i++) a[i * n] = v[i];
}"""


def call(function, *arguments):
    status, *results = function(*arguments)
    assert not status, (function.__name__, status)
    return results[0] if results else None


@pytest.fixture
def driver():
    from cuda.bindings import driver

    call(driver.cuInit, 0)
    device = call(driver.cuDeviceGet, 0)
    call(driver.cuCtxPushCurrent, call(driver.cuDevicePrimaryCtxRetain, device))
    yield driver
    call(driver.cuCtxPopCurrent)
    call(driver.cuDevicePrimaryCtxRelease, device)


@pytest.mark.gpu
@pytest.mark.parametrize("shared_floats", [0, 250, 3000, 12288])
def test_agrees_with_the_driver(nvrtc, driver, shared_floats):
    major, minor, resident = (
        call(
            driver.cuDeviceGetAttribute,
            getattr(driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}"),
            call(driver.cuDeviceGet, 0),
        )
        for name in ("COMPUTE_CAPABILITY_MAJOR", "COMPUTE_CAPABILITY_MINOR", "MAX_THREADS_PER_MULTIPROCESSOR")
    )
    arch, seen = f"sm_{major}{minor}", set()
    registers, shared, most_dynamic = (
        getattr(driver.CUfunction_attribute, f"CU_FUNC_ATTRIBUTE_{name}")
        for name in ("NUM_REGS", "SHARED_SIZE_BYTES", "MAX_DYNAMIC_SHARED_SIZE_BYTES")
    )
    for values in (2, 20, 30, 45, 60, 85, 120, 200):
        image, log = nvrtc(HUNGRY, arch, f"-DVALUES={values}", f"-DSHARED={shared_floats}")
        evidence = cuda_evidence(image, log, arch, {"k": "hungry"})
        function = call(driver.cuModuleGetFunction, call(driver.cuModuleLoadData, image), b"hungry")
        figures = [call(driver.cuFuncGetAttribute, attribute, function) for attribute in (registers, shared)]
        assert [evidence.kernels["k"].registers, evidence.kernels["k"].shared_bytes] == figures
        call(driver.cuFuncSetAttribute, function, most_dynamic, 16_000)
        for threads, dynamic in itertools.product(THREADS, (0, 129, 6000, 16_000)):
            blocks = call(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor, function, threads, dynamic)
            ours = occupancy(evidence, "k", threads, dynamic)[0]
            assert ours == blocks * -(-threads // 32) * 32 / resident, (figures, threads, dynamic)
            seen.add(ours)
    assert len(seen) > 8
