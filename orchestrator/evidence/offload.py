"""Evidence about the OpenACC and OpenMP regions that gcc compiled for an NVIDIA GPU. It needs no GPU.

gcc embeds PTX, which the driver assembles and links as the first region starts. The same two steps with
the CUDA Toolkit's programs show the registers and the instructions.
"""

import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from orchestrator.evidence.code_hash import code_hash
from orchestrator.evidence.cuda import cuda_evidence
from orchestrator.evidence.elf import needed_libraries, open_elf
from orchestrator.evidence.line_table import LineTable
from orchestrator.evidence.loop_table import MAX_LOOPS, LoopTable
from orchestrator.evidence.notes import noting
from orchestrator.evidence.remarks import REBUILD_NOTES, REPORTERS, Rebuild, remarks_of_rebuild
from orchestrator.model.evidence import CudaKernel, Evidence

# The functions of libgomp that start a region.
OPENACC_REGION, OPENMP_REGION = b"GOACC_parallel", b"GOMP_target_ext"

_MODULE = re.compile(rb"// BEGIN PREAMBLE\n[^\0]+")
_ENTRY = re.compile(r"^(?:\.visible )?\.entry (\S+)", re.MULTILINE)
_LINKED = r"properties for '{}':\n.*?(\d+) stack, (\d+) bytes smem"
_RESERVED_SHARED = 1024  # From sm_90 on, nvlink counts the system's share of each block as the kernel's.
_NO_ASSEMBLER = "Registers are shown where the CUDA Toolkit's ptxas and nvlink are on the toolchain's PATH."

Execute = Callable[[Sequence[str], Path], str]


def lacks_device_code(image: bytes) -> bool:
    """Whether a binary has regions that gcc compiled for the host alone."""
    return (OPENACC_REGION in image or OPENMP_REGION in image) and b"GOMP_offload_register" not in image


def ptx_modules(image: bytes) -> list[bytes]:
    """The PTX in a host binary: first that of its own regions, then the library code that they call."""
    return _MODULE.findall(image)


def ptx_target(modules: Sequence[bytes]) -> str:
    """The architecture that the regions' PTX is written for, such as `sm_80`."""
    return modules[0].partition(b".target")[2].split()[0].decode()


def offload_evidence(
    image: bytes, target: str, folder: Path, rebuild: Rebuild, execute: Execute | None
) -> Evidence:
    """The device's kernels and loops, without the host's copies of them, which never run. Never raises.

    `execute` runs ptxas and nvlink, if there are any.
    """
    notes: list[str] = []
    evidence = Evidence("host")
    with noting(notes, "Loop remarks"):
        elf = open_elf(image)
        evidence = replace(evidence, libraries=needed_libraries(elf))
        rebuilt, remarks = remarks_of_rebuild(REPORTERS["nvptx"], folder.resolve(), rebuild)
        table = LoopTable(folder.resolve(), LineTable(elf, folder))
        table.add_remarks(remarks)
        evidence = replace(evidence, rebuild="failed", loops=tuple(table.rows(False)[:MAX_LOOPS]))
        if rebuilt:
            is_same = code_hash(rebuilt) == code_hash(image)
            evidence = replace(evidence, rebuild="identical" if is_same else "different")
        notes += REBUILD_NOTES.get(evidence.rebuild, ())
    with noting(notes, "Facts about the device code"):
        modules = ptx_modules(image)
        symbols = {name.replace("$", "."): name for name in _ENTRY.findall(modules[0].decode())}
        device = cuda_evidence(modules[0], "", target, symbols)
        if target.startswith("sm_") and not execute:
            notes.append(_NO_ASSEMBLER)
        elif target.startswith("sm_") and execute:
            with noting(notes, "Registers"):
                device = _assembled(modules, target, symbols, execute, notes)
        evidence = replace(evidence, cuda=replace(device, ptx_target=ptx_target(modules)))
        notes += device.notes
    return replace(evidence, notes=tuple(notes))


def _assembled(
    modules: Sequence[bytes], target: str, symbols: dict[str, str], execute: Execute, notes: list[str]
) -> Evidence:
    with tempfile.TemporaryDirectory() as name:
        folder, logs = Path(name), []
        objects = [f"{number}.cubin" for number in range(len(modules))]
        for module, made in zip(modules, objects, strict=True):
            (folder / "module.ptx").write_bytes(module)
            logs.append(execute(["ptxas", "-v", "-c", f"-arch={target}", "module.ptx", "-o", made], folder))
        linking = execute(["nvlink", "-v", f"-arch={target}", *objects, "-o", "linked"], folder)
        device = cuda_evidence((folder / "linked").read_bytes(), logs[0], target, symbols)
    spilled = sum(map(int, re.findall(r"(\d+) bytes spill stores", logs[0])))
    if others := spilled - sum(kernel.spill_stores or 0 for kernel in device.kernels.values()):
        notes.append(f"Functions that the kernels call spill {others} bytes more than the kernels show.")
    return replace(device, kernels={name: _linked(k, linking, target) for name, k in device.kernels.items()})


def _linked(kernel: CudaKernel, log: str, target: str) -> CudaKernel:
    """The kernel with the stack and shared memory of all that it calls, which only the linker knows."""
    found = re.search(_LINKED.format(re.escape(kernel.symbol)), log)
    if not found:
        return kernel
    reserved = _RESERVED_SHARED if int(re.sub(r"\D", "", target)) >= 90 else 0
    return replace(kernel, local_bytes=int(found[1]), shared_bytes=max(int(found[2]) - reserved, 0))
