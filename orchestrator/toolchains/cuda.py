"""What the CUDA toolchains share: the target of a build, and its record."""

import re
from collections.abc import Mapping, Sequence

from orchestrator.evidence.code_hash import code_hash
from orchestrator.toolchains.base import BuildJob, Compiled

_TARGET_FLAG = re.compile(r"(?:-arch|--gpu-architecture|-gencode|--generate-code)[= ]\S*?(\w+)\]?(?: |$)")


def target_in_flags(flags: Sequence[str]) -> str | None:
    found = _TARGET_FLAG.findall(" ".join(flags))
    return found[-1] if found else None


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
    from orchestrator.evidence.cuda import cuda_evidence

    target = target_in_flags(job.spec.flags) or job.spec.target
    name = "kernel.cubin" if image.startswith(b"\x7fELF") else "kernel.ptx"
    (job.output / name).write_bytes(image)
    evidence = cuda_evidence(image, log, target, symbols) if with_evidence else {}
    details = {"symbols": dict(symbols), "target": target}
    return Compiled(name, command, log, code_hash(image), dependencies, evidence, details)
