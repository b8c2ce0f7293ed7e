"""Compares an entry's parameters with the manifest's args, where the source leaves no doubt.

A linker knows only names, so a mismatch would run on garbage. Anything behind a macro, a typedef or a
conditional is left to the check of the outputs.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from orchestrator.errors import PointError
from orchestrator.model.manifest import ArgSpec, language_of
from orchestrator.toolchains.base import BuildJob

# Signedness is left out: it changes no size.
_TYPES = {
    "float32": ("float", "real(c_float)", "real(4)", "real(real32)"),
    "float64": ("double", "real(c_double)", "real(8)", "real(real64)", "doubleprecision"),
    "int32": ("int", "int32_t", "uint32_t", "uint32", "integer(c_int)", "integer(c_int32_t)", "integer(4)"),
    "int64": (
        *("long", "longlong", "longint", "int64_t", "uint64_t", "uint64", "size_t", "ptrdiff_t"),
        *("integer(c_long)", "integer(c_int64_t)", "integer(c_size_t)", "integer(8)"),
    ),
}
_DTYPE_OF = {spelling: dtype for dtype, spellings in _TYPES.items() for spelling in (dtype, *spellings)}
_C_NOISE = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)
_C_QUALIFIER = re.compile(r"\b(const|volatile|_*restrict_*|unsigned|signed)\b|std::")
_C_PARAMETER = re.compile(r"([\w\s]+?)(\s*\*\s*|\s+)(\w+)\s*(\[[^]]*\])?")
_FORTRAN_DECLARATION = re.compile(r"((?:real|integer)\([^()]*\)|doubleprecision)([^:\n]*)::(.*)")


@dataclass(frozen=True)
class _Parameter:
    """None stands for what the source does not make plain."""

    name: str
    dtype: str | None = None
    is_pointer: bool | None = None


def require_signature(job: BuildJob) -> None:
    entry, specs = job.spec.entries[0], {**job.kernel.manifest.args, **job.variant.scratch}
    found = list(_definitions(job, entry))
    if len(found) != 1:
        return
    passed = job.variant.args or tuple(specs)
    macros = dict(re.findall(r"^-D(\w+)=(.*)$", "\n".join(job.spec.flags), re.MULTILINE))
    problems = [
        _mismatch(taken, name, specs[name], macros) for taken, name in zip(found[0], passed, strict=False)
    ]
    if len(found[0]) > len(passed):
        problems.insert(0, f"it takes {len(found[0])} arguments, and the manifest passes {len(passed)}")
    for problem in filter(None, problems):
        takes = f"{entry}({', '.join(parameter.name for parameter in found[0])})"
        remedy = f"The manifest's args, in order: {', '.join(passed) or 'none'}"
        raise PointError("build_failed", f"{takes} disagrees with the manifest: {problem}. {remedy}")


def _mismatch(parameter: _Parameter, name: str, spec: ArgSpec, macros: Mapping[str, str]) -> str:
    dtype = _DTYPE_OF.get(macros.get(spec.dtype[1:-1], "") if spec.dtype[:1] == "{" else spec.dtype)
    if parameter.is_pointer and not spec.shape:
        return f"it takes '{parameter.name}' by reference, but the scalar '{name}' is passed by value"
    if parameter.is_pointer is False and spec.shape:
        return f"it takes '{parameter.name}' by value, but '{name}' is an array"
    if parameter.dtype and dtype and parameter.dtype != dtype:
        return f"its '{parameter.name}' is {parameter.dtype}, but the manifest's '{name}' is {dtype}"
    return ""


def _definitions(job: BuildJob, entry: str) -> Iterator[Sequence[_Parameter]]:
    for source in job.variant.source:
        text = job.kernel.sources.files[os.path.normpath(source)].content.decode(errors="replace")
        type_is_a_macro = re.search(
            r"(#\s*define\s+|-D)(float|double|int|long)\b", text + " ".join(job.spec.flags)
        )
        if type_is_a_macro or re.search(r"-f(default-)?(real|integer)-", " ".join(job.spec.flags)):
            continue
        is_fortran = language_of(source) == "fortran"
        yield from _fortran_definitions(text, entry) if is_fortran else _c_definitions(text, entry)


def _c_definitions(text: str, entry: str) -> Iterator[Sequence[_Parameter]]:
    code = _C_NOISE.sub(" ", text)
    for found in re.finditer(rf"\w[\s*]+{re.escape(entry)}\s*\(([^;{{}}]*)\)[\w\s]*\{{", code):
        before = code[: found.start()]
        is_conditional = len(re.findall(r"#\s*if", before)) > len(re.findall(r"#\s*endif", before))
        parts = [_C_PARAMETER.fullmatch(_C_QUALIFIER.sub(" ", part).strip()) for part in found[1].split(",")]
        is_plain = all(parts) and not is_conditional and "__global__" not in before[-200:].rpartition("}")[2]
        yield [_c_parameter(part) for part in parts if part and is_plain]


def _c_parameter(part: re.Match[str]) -> _Parameter:
    dtype, is_pointer = _DTYPE_OF.get("".join(part[1].split())), bool("*" in part[2] or part[4])
    return _Parameter(part[3], dtype, is_pointer if dtype or is_pointer else None)


def _fortran_definitions(text: str, entry: str) -> Iterator[Sequence[_Parameter]]:
    code = re.sub(r"&\s*&?", "", re.sub(r"!.*", "", text.lower()))
    code = re.sub(r"[ \t\r]|kind=", "", code).replace(";", "\n")
    heading = rf"subroutine{re.escape(entry.lower())}\(([\w,]*)\)bind\(c[^)]*\)\n"
    for found in re.finditer(
        rf"{heading}(.*?)^(?:contains|interface|end(?:subroutine\w*)?)$", code, re.S | re.M
    ):
        declared: dict[str, _Parameter] = {}
        for kind, attributes, names in _FORTRAN_DECLARATION.findall(
            re.sub(r"\([^()]*:[^()]*\)", "", found[2])
        ):
            for name in re.sub(r"\(.*?\)+", "", names).split(","):
                by_value = "value" in attributes or re.search(
                    rf"^value(::)?(\w+,)*{re.escape(name)}\b", found[2], re.M
                )
                declared.setdefault(name, _Parameter(name, _DTYPE_OF.get(kind), not by_value))
        yield [] if "#" in found[2] else [declared.get(n, _Parameter(n)) for n in found[1].split(",") if n]
