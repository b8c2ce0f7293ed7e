import json
import re
import struct
import subprocess
from io import BytesIO

import pytest
from elftools.elf.elffile import ELFFile

from analysis.explaining.assembly import find_nvdisasm
from orchestrator.evidence.cuda import cuda_evidence
from orchestrator.evidence.sass import OPERATIONS, count_instructions

SOURCE = """
__constant__ float weights[17];
extern "C" __global__ void __launch_bounds__(64, 1) busy(float *a, double *d, float **any, int n) {
    __shared__ float tile[300];
    float own[40];
    tile[threadIdx.x] = a[threadIdx.x];
    __syncthreads();
    for (int i = 0; i < 40; i++) own[i] = a[i] * weights[i % 17] + tile[i];
    a[threadIdx.x] = own[n] / sqrtf(a[0] * a[1]) + a[2];
    d[threadIdx.x] = (d[0] + d[1]) * d[2] * (d[3] * d[4] + d[5]);
    *any[0] = *any[1];
}
extern "C" __global__ void crowded(float *a, int n) {
    float v[48];
    for (int i = 0; i < 48; i++) v[i] = a[i * n];
    for (int k = 0; k < n; k++) for (int i = 0; i < 48; i++) v[i] = v[i] * v[(i + 1) % 48] + k;
    for (int i = 0; i < 48; i++) a[i * n] = v[i];
}"""
ENTRIES = {"busy": "busy", "the entry": "crowded"}


def test_resources_of_each_entry(nvrtc):
    evidence = cuda_evidence(*nvrtc(SOURCE, "sm_90", "--maxrregcount=32"), "sm_90", ENTRIES)
    busy, crowded = evidence.kernels.values()
    assert evidence.notes == ()
    assert (busy.shared_bytes, busy.constant_bytes, busy.local_bytes) == (1200, 68, 160)
    assert (busy.max_threads, busy.barriers, busy.spill_stores) == (64, 1, 0)
    assert (crowded.registers, crowded.shared_bytes) == (32, 0)
    assert crowded.spill_stores > 0 < crowded.sass.local


@pytest.mark.parametrize(
    ("flags", "expected"), [((), (False, False)), (("-lineinfo",), (True, False)), (("-G",), (True, True))]
)
def test_line_information_and_debug_code_are_told_apart(nvrtc, flags, expected):
    evidence = cuda_evidence(*nvrtc(SOURCE, "sm_80", *flags), "sm_80", ENTRIES)
    assert (evidence.debug_info, evidence.device_debug) == expected


def test_ptx_has_no_registers_and_says_why(nvrtc):
    evidence = cuda_evidence(*nvrtc(SOURCE, "compute_80"), "compute_80", ENTRIES)
    assert json.loads(evidence.to_json())["kernels"] == {
        entry: {"symbol": name} for entry, name in ENTRIES.items()
    }
    assert "driver" in evidence.notes[0]


@pytest.mark.parametrize("flags", [(), ("-lineinfo",)])
def test_local_memory_in_ptx_is_not_line_information(nvrtc, flags):
    image, log = nvrtc(SOURCE, "compute_80", *flags)
    assert b".local" in image
    assert cuda_evidence(image, log, "compute_80", ENTRIES).debug_info == bool(flags)


def test_a_damaged_cubin_leaves_the_figures_of_the_log(nvrtc):
    image, log = nvrtc(SOURCE)
    evidence = cuda_evidence(image[:500], log, "sm_90", {})
    assert evidence.kernels["busy"].shared_bytes == 1200
    assert len(evidence.notes) == 1


@pytest.mark.skipif(not find_nvdisasm(), reason="needs nvdisasm")
@pytest.mark.parametrize("arch", ["sm_75", "sm_90", "sm_120"])
def test_operations_are_those_that_nvdisasm_names(nvrtc, tmp_path, arch):
    image = nvrtc(SOURCE.partition('extern "C" __global__ void crowded')[0], arch, "-ftz=true")[0]
    (tmp_path / "a.cubin").write_bytes(image)
    listing = subprocess.check_output([find_nvdisasm(), "-c", tmp_path / "a.cubin"], text=True)
    named = re.findall(r"/\*[0-9a-f]{4}\*/ +(?:@\S+ +)?(\w+)(\S*)", listing)
    code = ELFFile(BytesIO(image)).get_section_by_name(".text.busy").data()
    ours = [OPERATIONS.get(low & 0x1FF, ("",))[0] for low, _ in struct.iter_unpack("<QQ", code)]
    known = {name for name, _ in OPERATIONS.values()}
    assert ours == [name if name in known else "" for name, _ in named]
    assert len(set(ours)) > 14
    flushing = sum(name in ("FMUL", "FADD", "FFMA") and ".FTZ" in suffix for name, suffix in named)
    assert count_instructions(code).flushing == flushing
