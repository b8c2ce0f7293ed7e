"""Causes from real builds and their launches alone. The times are like those of an H100."""

import json

from orchestrator.evidence.cuda import cuda_evidence, with_ptx_lines
from tests.analysis.explaining.gpu_runs import CARD, explained

BODIES = {
    "plain": "out[i] = 2 * a[i];",
    "scattered": "int j = i * 9973u % (1 << 20); out[j] = 2 * a[j];",
    "strided": "out[i * n] = 2 * a[i * n];",
    "guarded": "if (n > 5) out[i * 32] = a[i * 32]; else out[i] = 2 * a[i];",
    "gathered": "out[i] = a[(int)a[i]];",
    "banked": "__shared__ float t[9000]; t[i % 256] = a[i]; float s = 0; "
    "TIMES s += t[i % 256 * n + k]; out[i] = s;",
    "branching": "float x = a[i]; if (i / n % 2) TIMES x = x * x + 1; "
    "else TIMES x = x * 0.5f + x * x; out[i] = x;",
    "adding": "atomicAdd(out + i * n, a[i]);",
    "looping": "for (; i < n; i += gridDim.x * blockDim.x) out[i] = 2 * a[i];",
    "dividing": "long long x = i; TIMES x = (x * 6364136223846793005 + k) % n; out[i] = x;",
    "masking": "long long x = i; TIMES x = (x * 6364136223846793005 + k) & n; out[i] = x;",
    "sharing": "float s = 0; for (int k = 0; k < 24; k++) s += a[k]; out[i] = s * a[i];",
    "rereading": "out[i] = a[i] + a[i + n] + a[i + 2 * n] + a[i + 3 * n] + a[i + 4 * n];",
    "aliased": "TIMES out[k * n + i] = 2 * a[k * n + i];",
    "swapping": "int *p = (int *)out + (int)a[i], old = *p, seen; "
    "do old = atomicCAS(p, seen = old, old * 3); while (old != seen);",
    "scattering": "atomicAdd(out + (int)a[i], 3);",
    "halving": 'short r, v = a[i]; asm volatile("atom.add.noftz.bf16 %0,[%1],%2;" '
    ': "=h"(r) : "l"(out), "h"(v));',
    "packed": 'int r; asm("add.s16x2 %0,%1,%2;" : "=r"(r) : "r"(i), "r"(n)); out[i] = r;',
    **{
        f"long{turns}": f'float s = 0; _Pragma("unroll {turns}") '
        "for (int k = 0; k < n; k++) s += a[k * 1024 + i]; out[i] = s;"
        for turns in (1, 16)
    },
    **{
        f"summing{turns}": "for (; i < n; i += gridDim.x * blockDim.x) { float s = out[i]; "
        f'_Pragma("unroll {turns}") for (int k = 0; k < 64; k++) s += __ldg(a + k * n + i); out[i] = s; }}'
        for turns in (1, 8)
    },
}
BODIES["restricted"] = BODIES["aliased"]
SOURCE = '#define TIMES _Pragma("unroll 1") for (int k = 0; k < 64; k++)\n' + "".join(
    f'extern "C" __global__ void {name}'
    f"(float *out, const float *{'__restrict__ ' * (name == 'restricted')}a, int n) {{\n"
    f"    int i = blockIdx.x * blockDim.x + threadIdx.x;\n    {body}\n}}\n"
    for name, body in BODIES.items()
)


def line_of(name):
    return f"kernel.cu:{4 * list(BODIES).index(name) + 4}"


def test_launches_and_instructions_name_a_cause_with_its_line_if_it_ran_and_is_large_enough(
    lab, nvrtc, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kernel.cu").write_text(SOURCE)
    image, log = nvrtc(SOURCE)
    evidence = cuda_evidence(image, log, "sm_90", {name: name for name in BODIES})
    evidence = with_ptx_lines(evidence, lambda: nvrtc(SOURCE, "compute_90", "-lineinfo")[0], tmp_path)
    built = lab.point("nvrtc", image, evidence, {})

    def side(entry, microseconds, n=1, blocks=4096):
        launch = {"entry": entry, "grid": [blocks], "block": [256], "arguments": ["array", "array", n]}
        return {**built, "entry": entry, "launches": json.dumps([launch]), "time": microseconds * 1e-6}

    plain = side("plain", 5)
    findings = explained(
        lab,
        {
            "scattered": (side("scattered", 35), plain),
            "banked": (side("banked", 280, n=32), side("banked", 10, n=33)),
            "branching": (side("branching", 30), side("branching", 15, n=32)),
            "adding": (side("adding", 1800, n=0), side("adding", 7.3)),
            "looping": (side("looping", 53, 1 << 18, blocks=8), side("looping", 2, 1 << 18)),
            "dividing": (side("dividing", 560, n=1000), side("masking", 10, n=1000)),
            "guarded": (side("guarded", 35, n=6), side("guarded", 5)),
            "sharing": (side("sharing", 6), side("plain", 3)),
            "rereading": (side("rereading", 14, n=1 << 20), plain),
            "aliased": (side("aliased", 30, 1024, blocks=4), side("restricted", 9, 1024, blocks=4)),
            "swapping": (side("swapping", 300), side("scattering", 15)),
            "restricted": (side("restricted", 30, 1024, blocks=4), side("aliased", 9, 1024, blocks=4)),
            "halving": (side("halving", 1800), plain),
            "packed": (side("packed", 10), plain),
            "cut": (side("long16", 2000, 20000, blocks=4), side("long1", 1200, 20000, blocks=4)),
            "unrolled": (side("summing1", 400, 1 << 17, 132), side("summing8", 100, 1 << 17, 132)),
            "untaken": (side("guarded", 35), plain),
            "unknown": (side("gathered", 500), plain),
            "slight": (side("strided", 500, n=2), plain),
            "alike": (side("scattered", 70), side("scattered", 35)),
        },
    )
    firsts = {
        name: [(c["kind"], c["place"]) for c in found["causes"][:1]] for name, found in findings.items()
    }
    kinds = {
        "scattered": "coalescing",
        "banked": "bank_conflicts",
        "branching": "divergence",
        "adding": "atomics",
    }
    kinds |= {"looping": "few_blocks", "dividing": "integer_divisions", "guarded": "coalescing"}
    kinds |= {"sharing": "fewer_instructions", "rereading": "memory_traffic"}
    kinds |= {"aliased": "aliasing", "swapping": "atomics", "halving": "atomics"}
    assert firsts == {name: [(kinds[name], line_of(name))] if name in kinds else [] for name in findings}
    assert findings["adding"]["causes"][0]["source"] == BODIES["adding"]
    assert "passes, where 1 would do" in findings["banked"]["causes"][0]["evidence"][0]

    sizes = {1 << 20: side("plain", 2, blocks=1 << 12), 1 << 22: side("plain", 16, blocks=1 << 14)}
    shared = {"kernel": "sized", "device": "gpu", "device_name": "H100"}
    rows = [
        {**row, **shared, "size": size, "point_id": str(size), "gbps": 8e-9 * size / row["time"]}
        | {"time_lo": 0.99 * row["time"], "time_hi": 1.01 * row["time"]}
        for size, row in sizes.items()
    ]
    lab.write(rows, nodes={"node": {"gpus": [CARD]}})
    (cliff,) = lab.explain("--json").json["findings"]
    assert not {"many_blocks", "memory_traffic"} & {cause["kind"] for cause in cliff["causes"]}
