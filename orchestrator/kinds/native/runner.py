"""A compiled entry that takes host pointers. Each round is a fresh process of the native harness."""

from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import Future
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from orchestrator.errors import PointError
from orchestrator.evidence.offload import lacks_device_code
from orchestrator.kinds.shared.array_runner import ArrayRunner, CheckedCall, CheckRequest
from orchestrator.kinds.shared.arrays import StoredArray
from orchestrator.kinds.shared.runner import Round
from orchestrator.kinds.shared.signature import signature_header
from orchestrator.kinds.shared.tools import WorkerTools
from orchestrator.model.arguments import Argument
from orchestrator.model.calls import Call
from orchestrator.model.nodes import Device
from orchestrator.model.points import Point
from orchestrator.processes.memory_file import MemoryFile
from orchestrator.processes.supervisor import Command

Report = Mapping[str, list[int]]

_HARNESS = Path(__file__).with_name("round.c")
# The harness's report, and the symbols by which a library shows that it offloads.
_OFFLOAD_MODELS = {
    "openacc_device": (b"GOACC_parallel", b"__pgi_uacc"),
    "openmp_device": (b"GOMP_target", b"__tgt_target"),
}


class NativeRunner(ArrayRunner):
    @classmethod
    def start_tools(cls, tools: WorkerTools, point: Point, call: Call, device: Device) -> list[Future[Any]]:
        return [tools.compile(_HARNESS, point, signature_header(call))]

    def run_checked(self, request: CheckRequest) -> CheckedCall:
        offload = _offload_model(self.build.image_path)
        report = self.execute(
            request.samples, f"check {'offload' if offload else ''}", outputs=request.outputs
        )
        if offload:
            self._record_offload(any(report[offload]))
        return CheckedCall(_as_round(report), report["checked_ns"][0] * 1e-9)

    def run_samples(self, samples: int) -> Round:
        return _as_round(self.execute(samples))

    def execute(
        self,
        samples: int,
        options: str = "",
        env: Mapping[str, str] | None = None,
        outputs: Mapping[str, StoredArray] | None = None,
    ) -> Report:
        """One process of the harness; round.c explains the options."""
        settings, result, outputs = self.settings, MemoryFile(), outputs or {}
        argv = [self._harness, result.path, self.build.image_path, self.call.entry, samples, self.calls]
        argv += [settings.sample_time, f"{options} {settings.cache}", ",".join(map(str, self.place.cores))]
        for argument in self.call.arguments:
            argv += [*self._words(argument), outputs[argument.name].path if argument.name in outputs else ""]
        # The harness pins itself. On a shared node it must not even start on another's core.
        spawn_on = self.place.cores if settings.share_node else ()
        command = Command(
            list(map(str, argv)),
            {**_kept_on_host(self.build.image_path), **self.environment, **(env or {})},
            cores=spawn_on,
        )
        finished = self.tools.supervisor.run(command, settings.timeout)
        report = defaultdict(list)
        for line in result.text().splitlines():
            name, _, value = line.partition(" ")
            if name == "failed":
                raise PointError(*value.split(" ", 1))
            report[name].append(int(value or 0))
        if not report["done"]:
            cause = "called exit: it " if finished.returncode >= 0 else ""
            raise PointError("crashed", f"the kernel {cause}{finished.ending}")
        return report

    @cached_property
    def _harness(self) -> Any:
        return self.start_tools(self.tools, self.point, self.call, self.place.device)[0].result()

    def _words(self, argument: Argument) -> list[object]:
        if not argument.shape:
            packed = argument.packed_value()
            return [argument.name, "s", len(packed), packed.hex()]
        role = "r" if argument.intent == "in" else "w" if argument.has_contents else "p"
        source = self.inputs[argument.name].path if argument.has_contents else ""
        return [argument.name, f"{role}{argument.poison}", argument.nbytes, source]

    def _record_offload(self, on_device: bool) -> None:
        self.ran_on = "device" if on_device else "host"
        if self.place.device.kind == "gpu" and not on_device:
            raise PointError(
                "skipped", "its offloaded regions ran on the host: this build cannot use the GPU"
            )
        if not on_device:
            self.note("its offloaded regions ran on the host")


@lru_cache(maxsize=1024)
def _offload_model(library: Path) -> str | None:
    image = library.read_bytes()
    return next((model for model, marks in _OFFLOAD_MODELS.items() if any(m in image for m in marks)), None)


@lru_cache(maxsize=1024)
def _kept_on_host(library: Path) -> Mapping[str, str]:
    """Variables for libgomp, which would choose any GPU that it sees, even with no code for it."""
    host_only = {"ACC_DEVICE_TYPE": "host", "OMP_TARGET_OFFLOAD": "disabled"}
    return host_only if lacks_device_code(library.read_bytes()) else {}


def _as_round(report: Report) -> Round:
    calls, times = report["calls"][0], [femtoseconds * 1e-15 for femtoseconds in report["time"]]
    return Round({"": times}, calls, context_switches=report["switches"][0] / max(1, calls * len(times)))
