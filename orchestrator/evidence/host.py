"""Evidence about a host library or program. The timed binary is only read; remarks come from a rebuild."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from orchestrator.evidence import spirv
from orchestrator.evidence.code_hash import code_hash
from orchestrator.evidence.counts import counts_of
from orchestrator.evidence.disassembly import Function, disassemble
from orchestrator.evidence.elf import is_elf, needed_libraries, open_elf
from orchestrator.evidence.line_table import LineTable
from orchestrator.evidence.loop_table import MAX_LOOPS, LoopTable
from orchestrator.evidence.notes import noting
from orchestrator.evidence.remarks import REBUILD_NOTES, REPORTERS, Rebuild, Remark, remarks_of_rebuild
from orchestrator.model.evidence import Evidence, FunctionFacts, Loop, Rebuilt

MAX_ASSEMBLY_CHARACTERS = 100_000
_OPENMP_CALL = re.compile(r"GOMP_|__kmpc_|omp_get_")


def host_evidence(image: bytes, family: str, folder: Path, rebuild: Rebuild) -> Evidence:
    """The loops and functions of a host binary. Never raises: what is missing is named under `notes`."""
    if not is_elf(image):
        return Evidence("host", ("The program is not an ELF binary, so its instructions are not analysed.",))
    notes: list[str] = []
    evidence = Evidence("host")
    with noting(notes, "Evidence"):
        elf = open_elf(image)
        functions = disassemble(elf, notes)
        evidence = Evidence("host", libraries=needed_libraries(elf), flush_to_zero=_flushes(elf, functions))
        remarks: list[Remark] = []
        if sections := spirv.device_sections(elf):
            notes.append("SYCL kernels are vectorised by the device's runtime, which gives no loop remarks.")
            functions = [own for own in functions if own.exported]  # The rest is the runtime's.
            with noting(notes, "Facts about the device code"):
                evidence = replace(evidence, sycl=spirv.device_evidence(sections))
        elif family not in REPORTERS:
            notes.append("This compiler gives no loop remarks.")
        else:
            with noting(notes, "Loop remarks"):
                rebuilt, remarks = remarks_of_rebuild(REPORTERS[family], folder.resolve(), rebuild)
                relation, elf, functions = _checked(image, elf, functions, rebuilt)
                evidence = replace(evidence, rebuild=relation)
            notes += REBUILD_NOTES.get(evidence.rebuild, ())
        lines = LineTable(elf, folder.resolve())
        loops = _loops(functions, remarks, LoopTable(folder.resolve(), lines), notes)
        evidence = replace(evidence, loops=loops, functions=_described(functions, loops, lines, notes))
    return replace(evidence, notes=tuple(notes))


def _loops(
    functions: Sequence[Function], remarks: Sequence[Remark], table: LoopTable, notes: list[str]
) -> tuple[Loop, ...]:
    for function in functions:
        table.add_code(function)
    table.add_remarks(remarks)
    called = (step.refers_to for function in functions for step in function.instructions)
    loops = table.rows(any(map(_OPENMP_CALL.match, called)))
    if len(loops) > MAX_LOOPS:
        notes.append(f"Only the first {MAX_LOOPS} of {len(loops)} loops are kept.")
    return tuple(loops[:MAX_LOOPS])


def _checked(
    image: bytes, elf: Any, functions: list[Function], rebuilt: bytes | None
) -> tuple[Rebuilt, Any, list[Function]]:
    """How the rebuild relates to the timed code, and the binary whose line table describes that code."""
    if rebuilt is None:
        return "failed", elf, functions
    if code_hash(rebuilt) == code_hash(image):
        return "identical", open_elf(rebuilt), functions
    # With line tables, clang's OpenMP names its source lines in constants, which moves data but no code.
    again = open_elf(rebuilt)
    others = disassemble(again, [])
    if list(map(_listing, others)) == list(map(_listing, functions)):
        return "same instructions", again, others
    return "different", elf, functions


def _flushes(elf: Any, functions: Sequence[Function]) -> bool:
    """Whether the binary turns on flush-to-zero."""
    symbols = elf.get_section_by_name(".symtab")
    start_up = bool(symbols and symbols.get_symbol_by_name("set_fast_math"))
    return start_up or any(map(_sets_flush_to_zero, functions))


def _sets_flush_to_zero(function: Function) -> bool:
    texts = [step.text for step in function.instructions]
    sets_bit = any(text.startswith("or ") and text.endswith(("0x8040", "0x8000")) for text in texts)
    return sets_bit and any("ldmxcsr" in text for text in texts)


def _listing(function: Function, lines: LineTable | None = None) -> list[str]:
    targets = sorted({step.target for step in function.instructions if step.target is not None})
    labels = {target: f"L{number}" for number, target in enumerate(targets, 1)}
    listing = []
    for step in function.instructions:
        if step.address in labels:
            listing.append(f"{labels[step.address]}:")
        if step.effect.flow != "padding":
            text = step.text if step.target is None else f"{step.text} {labels[step.target]}"
            place = lines.place(step.address) if lines else None
            listing.append(f"  {text}\t{place.path.name}:{place.line}" if place else f"  {text}")
    return listing


def _described(
    functions: Sequence[Function], loops: Sequence[Loop], lines: LineTable, notes: list[str]
) -> dict[str, FunctionFacts]:
    """Facts and assembly by function. Those with loops have the first claim on the room for assembly."""
    looping = {code.function for loop in loops for code in loop.code}
    known = {function.name for function in functions}
    described, room = {}, MAX_ASSEMBLY_CHARACTERS
    for function in sorted(functions, key=lambda function: function.name not in looping):
        assembly = "\n".join(_listing(function, lines)) if room > 0 else ""
        described[function.name] = FunctionFacts(
            exported=function.exported,
            uses=tuple(sorted({step.refers_to for step in function.instructions} & known)),
            totals=counts_of(function.instructions),
            assembly=assembly[: max(room, 0)],
        )
        room -= len(assembly)
    if room <= 0:
        notes.append(f"The stored assembly ends after {MAX_ASSEMBLY_CHARACTERS:,} characters.")
    return described
