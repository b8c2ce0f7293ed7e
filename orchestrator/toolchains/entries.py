"""Explains why a library lacks the entry that its manifest names."""

from orchestrator.errors import PointError, suggest
from orchestrator.evidence.elf import open_elf


def require_entry(image: bytes, entry: str) -> None:
    table = open_elf(image).get_section_by_name(".dynsym")
    symbols = table.iter_symbols() if table else ()
    exported = [
        s.name for s in symbols if s["st_shndx"] != "SHN_UNDEF" and s["st_info"]["type"] != "STT_OBJECT"
    ]
    if entry not in exported:
        raise PointError("build_failed", f"the entry '{entry}' is missing: {_cause(entry, exported)}")


def _cause(entry: str, exported: list[str]) -> str:
    for name in exported:
        if name.startswith("_Z") and f"{len(entry)}{entry}" in name:
            return f'C++ mangled its name to {name}. Declare it extern "C"'
        if name == f"{entry.lower()}_" or name.endswith(f"_MOD_{entry.lower()}"):
            return f'Fortran mangled its name to {name}. Declare it bind(C, name="{entry}")'
    plain = [name for name in exported if not name.startswith("_")]
    return f"no source defines it, or it is static. {suggest(entry, plain[:20])}"
