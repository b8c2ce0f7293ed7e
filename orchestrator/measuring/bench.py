"""All that a worker keeps for one run: its children, builds and problems."""

import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from orchestrator.devices.cpu import cpus
from orchestrator.devices.locks import NodeLocks
from orchestrator.devices.node import describe_node, inherited_environment
from orchestrator.measuring.harness.building import Harnesses
from orchestrator.measuring.outside_files import OutsideFiles
from orchestrator.measuring.placement import Place, point_environment
from orchestrator.measuring.problems import Problems
from orchestrator.model.calls import Call, Workload
from orchestrator.model.nodes import Device
from orchestrator.model.points import Point
from orchestrator.processes.service import Service
from orchestrator.processes.supervisor import Supervisor, on_cores
from orchestrator.toolchains.builder import Builder
from orchestrator.toolchains.cache import Build

_MAX_GPU_CHILDREN = 4
# Idle BLAS and OpenMP threads spin for a while, which would disturb the timing that follows.
_QUIET_THREADS = {"OPENBLAS_THREAD_TIMEOUT": "4", "OMP_WAIT_POLICY": "passive"}


class Lane:
    """What one batch at a time uses, and leaves warm for the next."""

    def __init__(self, bench: "Bench") -> None:
        self._bench = bench
        self.oracle = Service(
            bench.supervisor, "orchestrator.measuring.oracle:Oracle", inherited_environment() | _QUIET_THREADS
        )
        self.problems = Problems(self.oracle, bench.kernel_folder, bench.workload.measure)
        self._gpu_children: dict[frozenset[tuple[str, str]], Service] = {}

    def gpu_child(self, env: Mapping[str, str]) -> Service:
        key = frozenset(env.items())
        known = key in self._gpu_children  # It is put back last, as the most recently used.
        self._gpu_children[key] = self._gpu_children.pop(key) if known else self._bench.new_gpu_child(env)
        for child in list(self._gpu_children.values())[:-_MAX_GPU_CHILDREN]:
            child.stop()
        return self._gpu_children[key]


@dataclass(frozen=True)
class Claim:
    lane: Lane
    cores: tuple[int, ...]
    gpu: Device | None
    shared: bool

    def place(self, cores: int | None) -> Place:
        """For a point that needs this many cores, or None for one on the GPU."""
        return (
            Place(cpus.allowed_cores(), self.gpu)
            if cores is None
            else Place(self.cores[:cores], None, self.shared)
        )


class Bench:
    def __init__(self, run_id: str, workload: Workload, with_gpus: bool) -> None:
        self.workload = workload
        self.node = describe_node(with_gpus)
        self.supervisor = Supervisor(cpus.allowed_cores())
        self.builder = Builder(workload, self.supervisor)
        self.harnesses = Harnesses(self.builder)
        self.locks = NodeLocks(run_id)
        self.outside_files = OutsideFiles(workload.kernels, self.supervisor, self.locks)
        self.reported_builds: set[str] = set()
        self.has_counters = True  # until a try shows otherwise
        self._core_order = cpus.in_order_of_use(cpus.allowed_cores())
        self._lock = threading.Lock()
        self._gpu_warm_up: Future[None] | None = None
        self._folders: dict[str, Path] = {}
        self._signatures: set[tuple[str, ...]] = set()
        self._idle_lanes: dict[Device | None, list[Lane]] = {None: [Lane(self)]}
        self._idle_lanes[None][0].oracle.start()

    @contextmanager
    def claim(self, cores: int, needs_gpu: bool) -> Iterator[Claim]:
        """Waits until the hardware is this batch's own."""
        share = self.workload.measure.share_node
        with ExitStack() as held:
            ids: tuple[int, ...] = ()
            gpu, shared = None, False
            if not share:
                held.enter_context(self.locks.node(alone=cores > 0))
            if needs_gpu:
                gpu = self.node.gpus[held.enter_context(self.locks.any_gpu([g.uuid for g in self.node.gpus]))]
            if cores:
                claimed = held.enter_context(self.locks.cores(self._core_order, cores, wait=share))
                ids, shared = claimed.ids, share or claimed.contended
                if share:  # Checking outputs is then part of this batch's share of the node.
                    held.enter_context(on_cores(ids))
            yield Claim(held.enter_context(self._lane(gpu)), ids, gpu, shared)

    def is_new_kind_of_call(self, point: Point, call: Call) -> bool:
        """True once for each signature: its harness may have to be compiled."""
        signature = (point.kernel, point.variant, *(argument.dtype for argument in call.arguments))
        with self._lock:
            is_new = signature not in self._signatures
            self._signatures.add(signature)
        return is_new

    def warm_up_gpu(self, point: Point) -> Future[None]:
        """Starts the first GPU's child while the first builds are made: both take seconds."""

        def start() -> None:
            gpu = self.node.gpus[0]
            base = self.builder.toolchain(point.toolchain).environment
            with self._lane(gpu) as lane:
                lane.oracle.start()
                lane.gpu_child(point_environment(base, point, Place((), gpu))).wait_until_ready()

        with self._lock:
            self._gpu_warm_up = self._gpu_warm_up or self.builder.pool.submit(start)
            return self._gpu_warm_up

    def run_environment(self, point: Point, build: Build) -> dict[str, str]:
        """The toolchain's, in which the libraries that were linked can be found."""
        env = dict(self.builder.toolchain(point.toolchain).environment)
        linked = [str(build.image_path.parent / name) for name in build.details.get("library_path", ())]
        if linked:
            env["LD_LIBRARY_PATH"] = ":".join(filter(None, [*linked, env.get("LD_LIBRARY_PATH")]))
        return env

    def kernel_folder(self, kernel: str) -> Path:
        with self._lock:
            if kernel not in self._folders:
                parent = self.supervisor.scratch / f"kernel{len(self._folders)}"
                self._folders[kernel] = self.workload.kernels[kernel].sources.write_copy(parent)
            return self._folders[kernel]

    def new_gpu_child(self, env: Mapping[str, str]) -> Service:
        # The home folder, where CuPy would keep its cache, may be read-only.
        env = {"CUPY_CACHE_DIR": str(self.builder.cache.root / "cupy"), **env}
        return Service(self.supervisor, "orchestrator.measuring.gpu.child:GpuChild", env)

    def close(self) -> None:
        self.builder.pool.shutdown(wait=False, cancel_futures=True)
        self.supervisor.close()

    @contextmanager
    def _lane(self, gpu: Device | None) -> Iterator[Lane]:
        with self._lock:
            idle = self._idle_lanes.setdefault(gpu, [])
            lane = idle.pop() if idle else Lane(self)
        try:
            yield lane
        finally:
            idle.append(lane)
