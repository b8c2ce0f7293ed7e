"""A diff of two builds' stored instructions."""

import difflib
import importlib.metadata
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from analysis.explaining.causes import Side
from orchestrator.errors import OrchestratorError
from orchestrator.model.evidence import Evidence, unpacked

_CONTEXT = 3
_LABEL = re.compile(r"\bL\d+\b|\.L_x_\d+")


def assembly_diff(baseline: Side, point: Side) -> list[str]:
    """A unified diff of the instructions, with each one's source line where it is known."""
    old, new = _listing(baseline.evidence), _listing(point.evidence)
    if not (old and new):
        return [f"No assembly is stored for {point.name if old else baseline.name}."]
    changes = list(_changes(old, new))
    return [f"--- {baseline.name}", f"+++ {point.name}", *(changes or ["The instructions are the same."])]


def _changes(old: list[str], new: list[str]) -> Iterator[str]:
    # One more label renumbers all that follow it, which is no change.
    keys = [[_LABEL.sub("L", line.partition("\t")[0]) for line in lines] for lines in (old, new)]
    for group in difflib.SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_grouped_opcodes(
        _CONTEXT
    ):
        yield "@@"
        for tag, old_from, old_to, new_from, new_to in group:
            if tag != "equal":
                yield from (_shown("-", line) for line in old[old_from:old_to])
            yield from (_shown(" " if tag == "equal" else "+", line) for line in new[new_from:new_to])


def _shown(mark: str, line: str) -> str:
    text, _, place = line.partition("\t")
    return f"{mark}{text:<60} ; {place}" if place else mark + text


def _listing(evidence: Evidence) -> list[str]:
    if evidence.device.cubin:
        return _sass(evidence.device)
    if evidence.device.ptx:
        return unpacked(evidence.device.ptx).decode().expandtabs(2).splitlines()
    functions = sorted(evidence.functions.items())
    return [line for name, f in functions if f.assembly for line in (f"{name}:", *f.assembly.splitlines())]


def find_nvdisasm() -> str | None:
    for package in importlib.metadata.distributions(name="nvidia-cuda-nvdisasm"):
        for file in package.files or ():
            if file.name == "nvdisasm":
                return str(file.locate())
    return shutil.which("nvdisasm")


def _sass(evidence: Evidence) -> list[str]:
    if (tool := find_nvdisasm()) is None:
        raise OrchestratorError("A diff of GPU code needs nvdisasm: pip install nvidia-cuda-nvdisasm")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "code.cubin")).write_bytes(unpacked(evidence.cubin))
        done = subprocess.run([tool, "--print-code", path], capture_output=True, text=True, check=False)
    if done.returncode:
        raise OrchestratorError(f"nvdisasm cannot read the stored code: {done.stderr.strip()}")
    symbols = {kernel.symbol for kernel in evidence.kernels.values()}
    lines = []
    for section in sorted(re.split(r"^//-+ \.text\.", done.stdout, flags=re.MULTILINE)[1:]):
        if (name := section.split()[0]) in symbols:
            found = re.findall(r"^(\.L_x_\d+:)|/\*[0-9a-f]+\*/ +(?!NOP)(\S.*?) *;", section, re.MULTILINE)
            lines += [f"{name}:", *(label or f"  {text}" for label, text in found)]
    return lines
