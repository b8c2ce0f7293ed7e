"""Drivers and cards that are not here, played by small libraries with the driver's interface."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from orchestrator.devices import platforms
from orchestrator.devices.nvidia import extras
from orchestrator.devices.nvidia.targets import why_not_loaded
from orchestrator.devices.opencl import OpenclPlatform
from orchestrator.errors import PointError
from orchestrator.model.nodes import Device
from orchestrator.processes.service import Service
from tests.support import REPOSITORY

DRIVER = r"""
#include <stdlib.h>
#include <string.h>
static int setting(const char *name) { return atoi(getenv(name)); }
int cuInit(int flags) { return 0; }
int cuDriverGetVersion(int *version) { *version = setting("VERSION"); return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGet(int *device, int index) { *device = index; return 0; }
int cuDeviceGetName(char *name, int size, int device) { strcpy(name, "Card"); return 0; }
int cuDeviceGetUuid_v2(char *uuid, int device) { memset(uuid, 0x11, 16); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { *bytes = 1 << 30; return 0; }
int cuDeviceGetAttribute(int *value, int code, int device) {
    *value = code == 75 ? setting("SM") / 10 : code == 76 ? setting("SM") % 10 : code == 20 ? 3 : 0;
    return 0;
}

/* NVML, which knows one MIG instance (1) of one card (2), and only the card's clocks. */
int nvmlInitWithFlags(int flags) { return 0; }
int nvmlDeviceGetHandleByUUID(char *uuid, long *handle) { *handle = 1; return strcmp(uuid, "MIG-x") ? 6 : 0; }
int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(long instance, long *card) { *card = 2; return 0; }
int nvmlDeviceGetMaxClockInfo(long card, int kind, int *mhz) { *mhz = 1400; return card == 2 ? 0 : 3; }
int nvmlDeviceGetClockInfo(long card, int kind, int *mhz) { *mhz = 900; return card == 2 ? 0 : 3; }
int nvmlDeviceGetTotalEnergyConsumption(long card, long *used) { static long n; *used = ++n; return 0; }
int REASONS(long card, long *reasons) { *reasons = 8; return 0; }
"""
V100 = Device("V100", driver="CUDA 13.0", target="sm_70")


def on_a_machine(folder, *command, reasons="Event", **settings):
    library = folder / reasons / "libcuda.so.1"
    if not library.exists():
        library.parent.mkdir()
        name = f"-DREASONS=nvmlDeviceGetCurrentClocks{reasons}Reasons"
        build = ["gcc", "-shared", "-fPIC", name, "-xc", "-", "-o", library]
        subprocess.run(build, input=DRIVER, text=True, check=True)
        library.with_name("libnvidia-ml.so.1").symlink_to(library)
    env = {**os.environ, "LD_LIBRARY_PATH": str(library.parent), "CUDA_VISIBLE_DEVICES": "MIG-x", **settings}
    return subprocess.check_output(command, env=env, text=True, cwd=REPOSITORY)


@pytest.mark.parametrize(
    ("driver", "targets", "releases"),
    [
        ("CUDA 13.3", ["sm_90"], [13, 12]),
        ("CUDA 14.0", ["sm_120"], [13, 12]),
        ("CUDA 12.4", ["sm_90"], [12]),
        ("CUDA 13.0", ["sm_80", "sm_60"], [12]),
        ("CUDA 11.8", ["sm_70"], []),
        ("", [], []),
    ],
)
def test_the_extra_suits_the_driver_and_every_card(driver, targets, releases):
    assert extras.suitable_releases(driver, [Device(target=target) for target in targets]) == releases


def test_make_run_asks_the_driver(tmp_path):
    command = ("make", "--dry-run", "--always-make", "run", f"BIN={os.path.dirname(sys.executable)}")  # noqa: PTH120
    assert "'.[cuda12]'" in on_a_machine(tmp_path, *command, VERSION="13030", SM="70", MAKEFLAGS="")


def test_an_installed_extra_that_cannot_work_skips_with_the_cure(monkeypatch):
    monkeypatch.setattr(extras, "_installed_release", lambda: 13)
    nvidia = platforms()["nvidia"]
    assert nvidia.misfit(replace(V100, target="sm_75")) == ""
    with pytest.raises(PointError, match=r"cuda13 extra does not support this V100.*its cuda12 extra"):
        nvidia.require_runnable("sm_70", V100)
    assert nvidia.remedy(nvidia.packages[0], [V100]) == "install this package with its cuda12 extra"


def test_ptx_that_is_newer_than_the_driver_names_both_versions(nvrtc):
    image, _ = nvrtc("__global__ void k() {}", "compute_80")
    gpu = Device("H100", driver="CUDA 12.2", target="sm_90")
    why = why_not_loaded("CUDA_ERROR_UNSUPPORTED_PTX_VERSION: ...", image, "compute_80", gpu)
    assert all(part in why for part in ("from CUDA 1", "up to CUDA 12.2", "target sm_90", "==12.2.*"))
    assert "H100" not in why


@pytest.mark.parametrize("reasons", ["Event", "Throttle"])
def test_a_mig_instance_has_its_cards_clock_but_not_its_energy(tmp_path, reasons):
    script = """
import json
from orchestrator.devices.nvidia.discovery import find_gpus
from orchestrator.devices.nvidia.sensors import NvmlSensors
(gpu,), sensors = find_gpus()[0], NvmlSensors("x")
state = sensors.state()
print(json.dumps([gpu.visible_as, gpu.exclusive, state.clock_mhz, state.throttled, sensors.watts()]))"""
    printed = on_a_machine(tmp_path, sys.executable, "-c", script, reasons=reasons, VERSION="13000", SM="80")
    assert json.loads(printed) == ["MIG-x", True, 900, True, None]


def test_children_take_turns_on_a_device_that_admits_one_process(project, monkeypatch):
    discover, start, running, most = OpenclPlatform.discover, Service.start, set(), []

    def discover_exclusive(self, supervisor):
        found = discover(self, supervisor)
        return found._replace(devices=tuple(replace(device, exclusive=True) for device in found.devices))

    def counted_start(self):
        start(self)
        running.update([self] if self._target.endswith("DeviceChild") else [])
        most.append(sum(service._child is not None for service in running))

    monkeypatch.setattr(OpenclPlatform, "discover", discover_exclusive)
    monkeypatch.setattr(Service, "start", counted_start)
    arrays = "__global double *a, __global double *b, __global double *c"
    source = f"__kernel void t({arrays}, int n) {{ int i = get_global_id(0); a[i] = b[i] + 3 * c[i]; }}"
    variant = {"source": "k.cl", "entry": "t", "device": "cpu", "grid": [1], "block": [64]}
    kernel = project.triad({"cl": variant}, {"k.cl": source})
    project.sweep(kernel=kernel, size=64, env={"SIDE": ["a", "b"]}, baseline={"SIDE": "a"})
    outcome = project.run("measure.min_rounds=1", "measure.max_rounds=2")
    assert list(outcome.rows.status) == ["ok", "ok"], outcome.output
    assert (len(running), max(most)) == (2, 1)
