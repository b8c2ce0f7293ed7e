"""A point made ready on a worker: built, and with its key completed."""

import importlib
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, wait
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from orchestrator.devices.cpu.cpus import cpu_identity
from orchestrator.digest import digest
from orchestrator.errors import ConfigError, PointError
from orchestrator.measuring.bench import Bench
from orchestrator.measuring.runner import Runner
from orchestrator.model.calls import BuildSpec, Call
from orchestrator.model.expressions import fill
from orchestrator.model.flags import target_in_flags
from orchestrator.model.points import Point
from orchestrator.toolchains.cache import Build
from orchestrator.toolchains.cuda import require_runnable

# Raise this when a change to measuring makes stored times incomparable with new ones.
_METHOD_VERSION = 1


@dataclass(frozen=True)
class Subject:
    """`obstacle` is why it cannot be measured. It may have a build all the same, for the evidence."""

    point: Point
    call: Call
    on_gpu: bool
    build: Build | None = None
    obstacle: PointError | None = None
    outside: tuple[str, ...] = ()  # digests of what it reads at run time from outside the kernel's files


def runner_class(bench: Bench, point: Point) -> type[Runner]:
    kind = bench.workload.variant(point).kind
    on_device_arrays = kind == "device_entry" or (kind == "python" and _is_on_gpu(bench, point))
    module = importlib.import_module(f"orchestrator.measuring.kinds.{'cuda' if on_device_arrays else kind}")
    found: type[Runner] = module.Kind
    return found


def prepare(
    bench: Bench, points: Sequence[Point], ahead: Sequence[Point], no_device: str = ""
) -> list[Subject]:
    """Builds these points, and those `ahead` as well so that the cores are kept busy."""
    call_of = cache(bench.workload.call)  # Flags change no call.
    subjects = [Subject(p, call_of(p._replace(flags="")), _is_on_gpu(bench, p)) for p in points]
    specs = [_spec(bench, point, no_device) for point in points]
    own, later = list(filter(None, specs)), list(filter(None, (_spec(bench, p, no_device) for p in ahead)))
    # A GPU can be timed while the cores compile. A CPU cannot.
    overlaps = all(subject.on_gpu for subject in subjects)
    wanted = own if overlaps else own + later
    is_new = [bench.is_new_kind_of_call(subject.point, subject.call) for subject in subjects]
    with bench.locks.node(alone=False) if any(is_new) or not bench.builder.has(wanted) else nullcontext():
        work: list[Future[Any]] = []
        for subject, spec in zip(subjects, specs, strict=True):
            if spec and not _why_no_device(bench, subject.point, no_device):
                work += runner_class(bench, subject.point).start_tools(bench, subject.point, subject.call)
        work += map(bench.builder.start, wanted)
        if overlaps and later:
            threading.Thread(target=_build_meanwhile, args=(bench, later), daemon=True).start()
        wait(work)
    bench.supervisor.raise_if_closed()
    return [
        _completed(bench, subject, spec, no_device) for subject, spec in zip(subjects, specs, strict=True)
    ]


def _build_meanwhile(bench: Bench, specs: Sequence[BuildSpec]) -> None:
    with (
        suppress(RuntimeError),
        bench.locks.node(alone=False),
    ):  # The pool refuses work once the run has ended.
        wait([bench.builder.start(spec) for spec in specs])


def point_keys(bench: Bench, subjects: Iterable[Subject], baseline: Point | None) -> dict[Point, str]:
    """Equal keys mean that measuring again would tell nothing new."""
    surroundings = digest(bench.workload.measure.protocol(), bench.node.env, _METHOD_VERSION)
    contents = {subject.point: digest(_content(bench, subject)) for subject in subjects}
    return {
        point: digest(own, baseline and contents[baseline], surroundings) for point, own in contents.items()
    }


def _content(bench: Bench, subject: Subject) -> object:
    point, call = subject.point, subject.call
    if subject.obstacle or not subject.build:
        return point
    functions = filter(None, [call.reference, *(argument.init for argument in call.arguments)])
    python = bench.workload.kernels[point.kernel].python_digest([f.rpartition(":")[0] for f in functions])
    device = sorted({(gpu.name, gpu.driver) for gpu in bench.node.gpus}) if subject.on_gpu else cpu_identity()
    cores = min(point.threads * point.ranks, bench.node.cores)
    return (
        point,
        subject.build.key,
        call,
        bench.workload.variant(point),
        python,
        subject.outside,
        device,
        cores,
    )


def _is_on_gpu(bench: Bench, point: Point) -> bool:
    return bench.workload.device_kinds[point.device] == "gpu"


def _why_no_device(bench: Bench, point: Point, no_device: str) -> str:
    lacks_gpu = _is_on_gpu(bench, point) and not bench.node.gpus
    return no_device or ((bench.node.no_gpu_reason or "no GPU on this node") if lacks_gpu else "")


def _spec(bench: Bench, point: Point, no_device: str) -> BuildSpec | None:
    """None if there is nothing to build. A named CUDA target is built even with no GPU, for its evidence."""
    spec = bench.workload.build_spec(point)
    spec = replace(spec, flag_files=bench.outside_files.named_by_flags(point.kernel, spec.flags + spec.link))
    is_cuda = "cuda" in bench.workload.toolchains[point.toolchain].languages
    names_target = is_cuda and (point.target or target_in_flags(spec.flags))
    if _why_no_device(bench, point, no_device):
        return spec if names_target else None
    return (
        replace(spec, target=bench.node.gpus[0].target)
        if is_cuda and not names_target and bench.node.gpus
        else spec
    )


def _completed(bench: Bench, subject: Subject, spec: BuildSpec | None, no_device: str) -> Subject:
    reason = _why_no_device(bench, subject.point, no_device)
    build = None
    try:
        build = bench.builder.start(spec).result() if spec else None
        if build and subject.on_gpu and not reason:
            require_runnable(build.details.get("target", ""), bench.node.gpus[0])
    except PointError as error:
        return replace(subject, build=build, obstacle=error)
    if reason or not build:
        return replace(subject, build=build, obstacle=PointError("skipped", reason))
    return replace(subject, build=build, outside=_outside(bench, subject.point, build))


def _outside(bench: Bench, point: Point, build: Build) -> tuple[str, ...]:
    files, variant = bench.outside_files, bench.workload.variant(point)
    env = bench.run_environment(point, build) | dict(point.env)
    found = [files.imported_modules(point.kernel, env.get("PYTHONPATH", ""))]
    if variant.kind not in ("python", "cuda"):
        loader = (env.get(name, "") for name in ("LD_LIBRARY_PATH", "LD_PRELOAD"))
        found.append(files.loaded_libraries(build.image_path, *loader))
    if variant.run:
        names, words = bench.workload.names(point), []
        for word in variant.run:
            with suppress(ConfigError):  # The compilers' placeholders name no file of the user's.
                words.append(fill(word, names))
        found.append(files.named_by_command(tuple(words) or ("",), env.get("PATH")))
    return tuple(found)
