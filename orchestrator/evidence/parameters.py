"""A function's parameters, from the DWARF of an unoptimised object file."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from orchestrator.evidence.elf import open_elf

MAX_DEBUG_BYTES = 4 << 20  # A larger description takes many seconds to read.

_SCOPES = ("DW_TAG_namespace", "DW_TAG_module")
_POINTERS = ("DW_TAG_pointer_type", "DW_TAG_reference_type", "DW_TAG_rvalue_reference_type")
_ALIASES = tuple(f"DW_TAG_{tag}" for tag in ("typedef", "const_type", "volatile_type", "restrict_type"))
_ADDRESS_TYPES = ("intptr_t", "uintptr_t", "CUdeviceptr")
_COMPLEX = 3
_FAMILIES = {_COMPLEX: "float", 4: "float", 5: "int", 7: "int"}  # By DW_ATE code.


@dataclass(frozen=True)
class Parameter:
    """`dtype` is a number's, or that of the numbers pointed to, without its sign: `int32`, `float64`.

    A parameter that is passed `otherwise`, such as a struct, may stand for any number of arguments.
    """

    name: str
    passed: Literal["by value", "by reference", "either way", "otherwise"]
    dtype: str | None = None


def read_parameters(image: bytes, symbol: str) -> list[Parameter] | None:
    """The parameters of the function that is exported as `symbol`. None if the file does not give them."""
    elf = open_elf(image)
    section = elf.get_section_by_name(".debug_info")
    if not section or section.data_size > MAX_DEBUG_BYTES:
        return None
    for unit in elf.get_dwarf_info(follow_links=False).iter_CUs():
        producer = _text(unit.get_top_DIE(), "DW_AT_producer")
        for function in _definitions(unit.get_top_DIE()):
            name = _text(function, "DW_AT_linkage_name") or _text(function, "DW_AT_name")
            if name == symbol and _having(function, "DW_AT_external"):
                return _parameters(function, producer)
    return None


def _definitions(scope: Any) -> Iterator[Any]:
    for entry in scope.iter_children():
        if entry.tag in _SCOPES:
            yield from _definitions(entry)
        elif entry.tag == "DW_TAG_subprogram" and "DW_AT_low_pc" in entry.attributes:
            yield entry


def _parameters(function: Any, producer: str) -> list[Parameter] | None:
    children = list(function.iter_children())
    # gcc lists a parameter as a variable if both a contained procedure and a parallel region use it.
    contained = (child for child in children if child.tag == "DW_TAG_subprogram")
    if "-fopen" in producer and not all(_having(child, "DW_AT_artificial") for child in contained):
        return None
    formal = [child for child in children if child.tag == "DW_TAG_formal_parameter"]
    if "fortran" not in producer.lower() and "flang" not in producer:
        return [_c_parameter(parameter) for parameter in formal]
    # Only gfortran is known to show which dummy arguments have the `value` attribute.
    return [_fortran_parameter(parameter) for parameter in formal] if producer.startswith("GNU") else None


def _c_parameter(entry: Any) -> Parameter:
    name, (type_, aliases) = _text(entry, "DW_AT_name"), _type_of(entry)
    if type_ and type_.tag in _POINTERS:
        return Parameter(name, "by reference", _element(_type_of(type_)[0]))
    if any(alias in _ADDRESS_TYPES for alias in aliases):
        return Parameter(name, "either way", _element(type_))
    return _by_value(name, type_)


def _fortran_parameter(entry: Any) -> Parameter:
    from elftools.dwarf.dwarf_expr import DWARFExprParser

    name, type_ = _text(entry, "DW_AT_name"), _type_of(entry)[0]
    location = entry.attributes.get("DW_AT_location")
    if not (location and isinstance(location.value, list)) or _having(entry, "DW_AT_artificial"):
        return Parameter(name, "otherwise")
    if DWARFExprParser(entry.cu.structs).parse_expr(location.value)[-1].op_name == "DW_OP_deref":
        return Parameter(name, "by reference", _element(type_))
    if type_ and type_.tag in _POINTERS:
        return Parameter(name, "by reference")
    return _by_value(name, type_)


def _by_value(name: str, type_: Any) -> Parameter:
    is_number = type_ and type_.tag in ("DW_TAG_base_type", "DW_TAG_enumeration_type")
    if is_number and _value(type_, "DW_AT_encoding") != _COMPLEX:
        return Parameter(name, "by value", _element(type_))
    return Parameter(name, "otherwise")


def _element(type_: Any) -> str | None:
    """The dtype of a number, or of an array's elements. A complex number counts as its parts."""
    # A SIMD type such as __m256i is a view of any elements.
    while type_ and type_.tag == "DW_TAG_array_type" and "DW_AT_GNU_vector" not in type_.attributes:
        type_ = _type_of(type_)[0]
    if not type_ or type_.tag != "DW_TAG_base_type":
        return None
    encoding = _value(type_, "DW_AT_encoding")
    bits = _value(type_, "DW_AT_byte_size") * (4 if encoding == _COMPLEX else 8)
    return f"{_FAMILIES[encoding]}{bits}" if encoding in _FAMILIES else None


def _type_of(entry: Any) -> tuple[Any, list[str]]:
    """Its type behind qualifiers and typedefs, or None for void; and the typedefs' names."""
    aliases: list[str] = []
    while holder := _having(entry, "DW_AT_type"):
        entry = holder.get_DIE_from_attribute("DW_AT_type")
        if entry.tag not in _ALIASES:
            return entry, aliases
        aliases.append(_text(entry, "DW_AT_name"))
    return None, aliases


def _having(entry: Any, attribute: str) -> Any:
    """The entry, or the declaration that it completes, whichever has the attribute; else None."""
    if attribute in entry.attributes:
        return entry
    for link in ("DW_AT_specification", "DW_AT_abstract_origin"):
        if link in entry.attributes:
            return _having(entry.get_DIE_from_attribute(link), attribute)
    return None


def _value(entry: Any, attribute: str) -> Any:
    holder = _having(entry, attribute)
    return holder.attributes[attribute].value if holder else None


def _text(entry: Any, attribute: str) -> str:
    return bytes(_value(entry, attribute) or b"").decode(errors="replace")
