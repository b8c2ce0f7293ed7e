"""The files that a compiler and linker say they read."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

# A macro can hold a header's name too.
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*(?:include|define[ \t]+\w+)[ \t]*[<"]([^>"\r\n]+)', re.MULTILINE)
_MACRO_FLAG = re.compile(r'(?:^|\0)(?:-D\0?|--define-macro[=\0])\w+=[<"]([^>"\0]+)')
_FOLDER_FLAG = re.compile(r"(?:^|\0)(?:-I|--include-path)[=\0]?([^\0]+)")
_HEADER_FLAG = re.compile(r"(?:^|\0)(?:-include|--pre-include)[=\0]([^\0]+)")
_TRACED_FILE = re.compile(r"(?:-l\S+ \()?([^\s:][^:]*?\.(?:o|a|so)(?:\.\d+)*)\)?(?:\(.*\))?")


def read_depfile(path: Path) -> list[str]:
    """The prerequisites in a Make rule that `-MD` wrote."""
    rule = os.fsdecode(path.read_bytes()).replace("\\\n", " ")
    prerequisites = " ".join(re.split(r":(?:\s|$)", line, maxsplit=1)[-1] for line in rule.splitlines())
    names = re.split(r"(?<!\\)\s+", prerequisites.strip())
    return [re.sub(r"\\([ #])", r"\1", name).replace("$$", "$") for name in names if name]


def split_link_trace(output: str) -> tuple[list[str], str]:
    """What `ld -t` listed, and the rest of the output."""
    matches = [(line, _TRACED_FILE.fullmatch(line)) for line in output.splitlines()]
    rest = "\n".join(line for line, match in matches if not match)
    return [match[1] for _, match in matches if match], rest


def runtime_folders(linked: Iterable[str]) -> list[str]:
    """Where the loader must look to find the shared libraries that the linker found.

    That covers the runtime of a compiler outside the system's folders. A folder with a C library is the
    system's or a sysroot, and CUDA's `stubs` only stand in for the driver.
    """
    libraries = (Path(name).resolve() for name in linked if name[0] == "/" and ".so" in Path(name).suffixes)
    folders = dict.fromkeys(library.parent for library in libraries if library.is_file())
    return [str(folder) for folder in folders if folder.name != "stubs" and not any(folder.glob("libc.so*"))]


def possible_includes(folder: Path, sources: Sequence[str], options: Sequence[str]) -> list[str]:
    """All that a compiler which lists nothing could have read, apart from its own headers."""
    joined = "\0".join(options)
    search = _FOLDER_FLAG.findall(joined)
    found: dict[str, None] = {}
    named = [*_HEADER_FLAG.findall(joined), *_MACRO_FLAG.findall(joined)]
    places = [".", *search, *(Path(source).parent for source in sources)]
    unread = [*sources, *(str(Path(place, name)) for name in named for place in places)]
    while unread:
        name = os.path.normpath(unread.pop())
        if name not in found and os.path.isfile(folder / name):  # noqa: PTH113
            found[name] = None
            headers = map(os.fsdecode, _INCLUDE.findall((folder / name).read_bytes()))
            unread += [
                str(Path(place, header)) for header in headers for place in (Path(name).parent, *search)
            ]
    return list(found)
