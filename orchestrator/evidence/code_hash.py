"""A hash of what runs: machine code and constants, without debug information or build id.

Equal hashes make a verdict `same` whatever the timings say. So everything is hashed except what is
known to be harmless, and an image that is not understood is hashed whole.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from orchestrator.digest import digest_bytes
from orchestrator.evidence import cubin
from orchestrator.evidence.elf import is_elf, open_elf

_LOADED = 0x2  # SHF_ALLOC
_CUBIN_TARGET_BITS = 0xFFFFFF  # The top byte of e_flags is a section number.
_CUBIN_UNUSED = re.compile(
    r"debug|^\.nv\.(cap)?merc|^\.note\.nv\.tkinfo$|^\.nv\.callgraph$|^\.nv\.prototype$"
)
_CUBIN_OF_FUNCTION = re.compile(r"(\.rela?)?\.(text|nv\.(info|shared|local|constant\d+))\.")
_PTX_HEADER = re.compile(rb"^\.version\s+\d.*\n\s*\.target\s+sm_", re.MULTILINE)
_PTX_ENTRY = re.compile(rb"\.entry\s+([\w$]+)")
_PTX_DEBUG = re.compile(
    rb"^\s*\.section\s+\.debug\w+\s*\{[^}]*\}|^\s*\.(?:loc|file)\s[^;\n]*$|^\s*//.*$"
    rb"|^\$L__(?:func_begin|func_end|tmp)\d+:$",
    re.MULTILINE,
)


def code_hash(image: bytes) -> str:
    """For a shared library, an executable, a cubin or PTX text."""
    if is_elf(image):
        from elftools.common.exceptions import ELFError

        try:
            elf = open_elf(image)
            if elf["e_shnum"] and (cubin.is_cubin(elf) or elf["e_type"] != "ET_REL"):
                return _digest(_cubin_parts(elf) if cubin.is_cubin(elf) else _host_parts(elf))
        except (ELFError, AttributeError, IndexError, OverflowError, ValueError):
            pass
    elif _PTX_HEADER.search(image[:4096]):
        return _digest(_PTX_DEBUG.sub(b"", image.rstrip(b"\0")).split())
    return _digest([image])


def entry_hash(image: bytes, entries: Sequence[str]) -> str:
    """The code hash of a kernel. Where an image offers other functions too, it says which are called."""
    whole = code_hash(image)
    return whole if _offered(image) <= set(entries) else _digest([whole, *entries])


def _offered(image: bytes) -> set[str]:
    if not is_elf(image):
        return {name.decode() for name in _PTX_ENTRY.findall(image)}
    elf = open_elf(image)
    table = elf.get_section_by_name(".symtab" if cubin.is_cubin(elf) else ".dynsym")
    defined = (s for s in (table.iter_symbols() if table else ()) if s["st_shndx"] != "SHN_UNDEF")
    return {s.name for s in defined if s["st_info"]["type"] != "STT_OBJECT" and s["st_size"]}


def _digest(parts: Iterable[object]) -> str:
    encoded = (part if isinstance(part, bytes) else repr(part).encode() for part in parts)
    return digest_bytes(b"".join(len(data).to_bytes(8, "little") + data for data in encoded))


def _contents(section: Any) -> object:
    return section["sh_size"] if section["sh_type"] == "SHT_NOBITS" else section.data()


def _host_parts(elf: Any) -> Iterator[object]:
    """All that the loader maps, at its address. That covers constructors and needed libraries."""
    yield elf["e_machine"], elf["e_type"], elf["e_flags"], elf["e_entry"]
    for segment in elf.iter_segments():
        yield segment["p_type"], segment["p_flags"], segment["p_align"], segment["p_memsz"]
    for section in elf.iter_sections():
        if section["sh_flags"] & _LOADED and section.name != ".note.gnu.build-id":
            yield section.name, section["sh_addr"]
            yield _contents(section)


def _cubin_parts(elf: Any) -> Iterator[object]:
    yield elf["e_flags"] & _CUBIN_TARGET_BITS
    symbols = cubin.symbols_of(elf)
    for section in sorted(elf.iter_sections(), key=lambda section: section.name):
        name = section.name
        if section["sh_type"] in ("SHT_STRTAB", "SHT_SYMTAB"):
            continue
        if _CUBIN_UNUSED.search(name) and not _CUBIN_OF_FUNCTION.match(name):
            continue
        # Older cubins keep a kernel's barriers in its section's flags, and its registers atop sh_info.
        yield name, section["sh_flags"], section["sh_info"] >> 24
        if name.startswith(".nv.info"):
            yield list(cubin.attributes(section.data(), symbols))
        elif section["sh_type"] in ("SHT_REL", "SHT_RELA"):
            yield [_relocation(entry, symbols) for entry in section.iter_relocations()]
        else:
            yield _contents(section)
    named = (symbol for symbol in symbols if symbol["st_info"]["type"] != "STT_SECTION")
    yield sorted((symbol.name, symbol["st_value"], symbol["st_size"]) for symbol in named)


def _relocation(entry: Any, symbols: list[Any]) -> tuple[object, ...]:
    addend = entry["r_addend"] if entry.is_RELA() else 0
    return entry["r_offset"], entry["r_info_type"], symbols[entry["r_info_sym"]].name, addend
