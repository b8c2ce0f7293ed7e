import pytest

from orchestrator.evidence.instruction_sets import Effect, arm_effect, x86_effect


@pytest.mark.parametrize(
    ("effect_of", "text", "expected"),
    [
        (x86_effect, "vfmadd231ps zmm0, zmm1, zmm2", Effect("", ("vector", "fused"), 64, 4)),
        (x86_effect, "vfmsubadd132pd ymm0, ymm1, ymm2", Effect("", ("vector", "fused"), 32, 8)),
        (x86_effect, "sqrtsd xmm0, qword ptr [rsp + 8]", Effect("", ("scalar", "divisions", "stack"))),
        (x86_effect, "vpaddd ymm0, ymm1, ymmword ptr [rbp]", Effect("", ("vector_integer", "memory"), 32, 4)),
        (x86_effect, "movaps xmm0, xmm1", Effect()),
        (arm_effect, "fmla v0.2d, v1.2d, v2.d[0]", Effect("", ("vector", "fused"), 16, 8)),
        (arm_effect, "fmul s0, s1, v2.s[1]", Effect("", ("scalar",))),
        (arm_effect, "fdiv z0.s, p0/m, z0.s, z1.s", Effect("", ("vector", "divisions"), 16, 4)),
        (arm_effect, "ldr d0, [sp, #8]", Effect("", ("stack",))),
        (arm_effect, "b.ne #0x40", Effect("branch")),
        (arm_effect, "bl #0x40", Effect("call")),
    ],
)
def test_effects(effect_of, text, expected):
    assert effect_of(*text.split(" ", 1), False) == expected
