import subprocess

import pytest

from orchestrator.evidence.code_hash import code_hash

SCALE = "double table[2] = {1, T}; void scale(double *a, int n) { for (int i = 0; i < n; i++) a[i] *= K; }"
COPY = "void copy(int *a, int *b) { *a = *b; }"
CUDA = """
__constant__ float weights[2] = {1, W};
extern "C" __global__ void BOUNDS debug_scale(float *a) {
    __shared__ float tile[S];
    tile[threadIdx.x] = a[threadIdx.x];
    __syncthreads();
    a[threadIdx.x] = tile[0] * weights[threadIdx.x & 1] / a[0];
}"""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_debug_information_folders_and_build_ids_do_not_count(build, compiler):
    plain, debug = (build(f"{compiler} -O3 -DK=2.5 -DT=2 -Wl,--build-id {g}", SCALE) for g in ("", "-g"))
    assert plain.image != debug.image
    assert code_hash(plain.image) == code_hash(debug.image)


def test_constants_data_and_instructions_count(build):
    flag_sets = ["-O3 -DK=2.5 -DT=2", "-O3 -DK=3.5 -DT=2", "-O3 -DK=2.5 -DT=3", "-O1 -DK=2.5 -DT=2"]
    assert len({code_hash(build(f"gcc {flags}", SCALE).image) for flags in flag_sets}) == 4


def test_what_the_linker_adds_counts(build):
    start_up = subprocess.check_output(["gcc", "-print-file-name=crtfastmath.o"], text=True).strip()
    flag_sets = ["", start_up, "-Wl,--no-as-needed -lm", "-Wl,-rpath,/lib"]
    assert len({code_hash(build(f"gcc -O2 {flags}", COPY).image) for flags in flag_sets}) == 4


def test_an_image_that_is_not_understood_is_hashed_whole(build):
    cut = build("gcc -O2", COPY).image[:2000]
    images = [b"", b"#!/bin/sh\n// a", b"#!/bin/sh\n// b", b"\x7fELF", cut, cut + b"x"]
    assert len(set(map(code_hash, images))) == len(images)


def cuda_hash(nvrtc, arch, *flags, weight=2, shared=64, bounds=""):
    return code_hash(nvrtc(CUDA, arch, f"-DW={weight}", f"-DS={shared}", f"-DBOUNDS={bounds}", *flags)[0])


@pytest.mark.parametrize("arch", ["sm_80", "sm_90", "sm_100", "compute_80"])
def test_device_line_information_does_not_count(nvrtc, arch):
    assert cuda_hash(nvrtc, arch) == cuda_hash(nvrtc, arch, "-lineinfo")


@pytest.mark.parametrize(
    ("arch", "sibling"), [("sm_86", "sm_89"), ("sm_90", "sm_90a"), ("compute_80", "compute_86")]
)
def test_all_that_the_driver_reads_counts(nvrtc, arch, sibling):
    hashes = [
        cuda_hash(nvrtc, arch),
        cuda_hash(nvrtc, sibling),
        cuda_hash(nvrtc, arch, "-ftz=true"),
        cuda_hash(nvrtc, arch, weight=3),
        cuda_hash(nvrtc, arch, shared=4096),
        cuda_hash(nvrtc, arch, bounds="__launch_bounds__(1024)"),
    ]
    assert len(set(hashes)) == len(hashes)


def test_a_register_count_alone_counts(nvrtc):
    image = nvrtc(CUDA, "sm_90", "-DW=2", "-DS=64", "-DBOUNDS=")[0]
    at = image.index(b"\x04\x2f\x08\x00") + 8
    assert code_hash(image[:at] + bytes([image[at] + 8]) + image[at + 1 :]) != code_hash(image)
