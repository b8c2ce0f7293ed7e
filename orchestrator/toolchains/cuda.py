"""What the CUDA toolchains share: the target of a build, and its record."""

import re
from collections.abc import Mapping, Sequence

from orchestrator.errors import PointError
from orchestrator.evidence.code_hash import code_hash
from orchestrator.evidence.cuda import cuda_evidence
from orchestrator.evidence.elf import is_elf
from orchestrator.model.evidence import Evidence
from orchestrator.model.flags import target_in_flags
from orchestrator.model.nodes import Device
from orchestrator.toolchains.base import BuildJob, Compiled

_ASSEMBLER_FLAG = re.compile(r"--?maxrregcount|(-Xptxas|--ptxas-options)(?!=-v$)")


def exact_target_flags(target: str) -> list[str]:
    """For nvcc. Its `-arch=sm_80` would add PTX, which a newer GPU would run under the name sm_80."""
    return [f"-gencode=arch={target.replace('sm_', 'compute_')},code={target}"] if target else []


def require_runnable(target: str, gpu: Device) -> None:
    """Machine code runs on later GPUs of its generation, and PTX on all later ones. `90a` means 9.0 only."""
    if parts := re.fullmatch(r"(sm|compute)_(\d+)([a-z]?)", target):
        wanted, present = int(parts[2]), int(gpu.target.removeprefix("sm_"))
        crosses_generations = parts[1] == "compute" and not parts[3]
        last = wanted if parts[3] == "a" else present if crosses_generations else wanted // 10 * 10 + 9
        if not wanted <= present <= last:
            raise PointError("skipped", f"this {gpu.name} ({gpu.target}) cannot run code for {target}")


def device_code(
    job: BuildJob,
    image: bytes,
    symbols: Mapping[str, str],
    command: str,
    log: str,
    dependencies: Sequence[str],
    with_evidence: bool,
) -> Compiled:
    """Keeps a cubin or PTX. `symbols` maps each entry of the manifest to its name in the image."""
    target = target_in_flags(job.spec.flags) or job.spec.target
    name = "kernel.cubin" if is_elf(image) else "kernel.ptx"
    for flag in filter(_ASSEMBLER_FLAG.match, job.spec.flags if name.endswith(".ptx") else ()):
        raise PointError("skipped", f"{flag} has no effect on {target}: the driver assembles PTX without it")
    (job.output / name).write_bytes(image)
    evidence = cuda_evidence(image, log, target, symbols) if with_evidence else Evidence()
    details = {"symbols": dict(symbols), "target": target}
    return Compiled(name, command, log, code_hash(image), dependencies, evidence, details)
