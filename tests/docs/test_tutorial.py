import pytest


@pytest.mark.gpu
def test_matmul(project):
    project.sweep(
        kernel="matmul",
        variant="cuda",
        size=100,
        toolchain=["nvrtc", "nvcc"],
        params={"REAL": ["float", "double"], "TILE": [16, 32], "K": [0, 33]},
    )
    assert list(project.run().rows.status) == ["ok"] * 16
