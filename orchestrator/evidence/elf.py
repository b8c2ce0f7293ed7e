"""Telling and opening an ELF image."""

import io
from typing import Any


def is_elf(image: bytes) -> bool:
    return image.startswith(b"\x7fELF")


def open_elf(image: bytes) -> Any:
    from elftools.elf.elffile import ELFFile  # Slow to import, and a cached build needs none.

    return ELFFile(io.BytesIO(image))


def needed_libraries(elf: Any) -> tuple[str, ...]:
    dynamic = elf.iter_sections("SHT_DYNAMIC")
    return tuple(tag.needed for section in dynamic for tag in section.iter_tags("DT_NEEDED"))
