"""From an instruction's address to its source line, by the binary's debug information."""

import os
from bisect import bisect_right
from pathlib import Path
from typing import Any

from orchestrator.evidence.source_loops import SourceLine


class LineTable:
    def __init__(self, elf: Any, folder: Path) -> None:
        rows: dict[int, SourceLine | None] = {}
        if elf.get_section_by_name(".debug_line"):
            dwarf = elf.get_dwarf_info(follow_links=False)
            for unit in dwarf.iter_CUs():
                if program := dwarf.line_program_for_CU(unit):
                    _add_rows(rows, program, _files(unit, program, folder))
        self._addresses = sorted(rows)
        self._places = [rows[address] for address in self._addresses]

    def place(self, address: int) -> SourceLine | None:
        index = bisect_right(self._addresses, address)
        return self._places[index - 1] if index else None


def _files(unit: Any, program: Any, folder: Path) -> dict[int, Path]:
    compiled_in = unit.get_top_DIE().attributes.get("DW_AT_comp_dir")
    base = folder / os.fsdecode(compiled_in.value if compiled_in else b"")
    first = 0 if program["version"] >= 5 else 1
    folders = dict(enumerate(program["include_directory"], first))
    return {
        number: (base / os.fsdecode(folders.get(entry.dir_index, b"")) / os.fsdecode(entry.name)).resolve()
        for number, entry in enumerate(program["file_entry"], first)
    }


def _add_rows(rows: dict[int, SourceLine | None], program: Any, files: dict[int, Path]) -> None:
    for entry in program.get_entries():
        if (state := entry.state) is None:
            continue
        if state.end_sequence:
            rows.setdefault(state.address, None)
        else:
            known = state.line and state.file in files
            rows[state.address] = SourceLine(files[state.file], state.line) if known else None
