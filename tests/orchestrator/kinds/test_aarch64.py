"""The native harness and the evidence on AArch64, cross-compiled and emulated. The times mean nothing."""

import json

from orchestrator.kinds.native.runner import NativeRunner
from orchestrator.toolchains import harnesses
from tests.support import TRIAD_C, requires_tool

COMPILER, EMULATOR = "aarch64-linux-gnu-gcc", "qemu-aarch64"


def test_kernels_are_checked_timed_and_read(project, monkeypatch):
    requires_tool(COMPILER, EMULATOR)
    native = NativeRunner._harness.func

    def emulated(runner):
        script = project.folder / "harness"
        if not script.exists():
            script.write_text(f'#!/bin/sh\nexec {EMULATOR} -L /usr/aarch64-linux-gnu {native(runner)} "$@"')
            script.chmod(0o755)
        return script

    monkeypatch.setattr(harnesses, "_plain_compiler", lambda toolchain: [COMPILER])
    monkeypatch.setattr(NativeRunner, "_harness", property(emulated))
    variants = {
        "right": TRIAD_C,
        "wrong": TRIAD_C.replace("3 *", "4 *"),
        "overrun": TRIAD_C.replace("i < n", "i < n + 9999"),
    }
    project.sweep(kernel=project.triad(variants), size=1000, flags="-O3")
    settings = (f"toolchain.gcc.cc={COMPILER}", "build_cache=cache", "measure.cache=cold")
    outcome = project.run(*settings, "measure.max_rounds=2", evidence=True)
    rows = outcome.by("variant")
    assert list(rows.status[list(variants)]) == ["ok", "wrong", "crashed"], outcome.output
    assert rows.time["right"] > 0 and "past the end of" in rows.message["overrun"]

    builds = outcome.dataset.swap_dims(build="build_id")
    evidence = json.loads(builds.build_evidence.sel(build_id=rows.build_key["right"]).item())
    (loop,) = evidence["loops"]
    assert (loop["line"], loop["vector_bytes"]) == (3, 16)
    assert any(code.get("vector") for code in loop["code"])
    assert "fmla" in evidence["functions"]["triad"]["assembly"]
