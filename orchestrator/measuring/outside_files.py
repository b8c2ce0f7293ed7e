"""Files that a point depends on but that no compiler lists, for its keys."""

import glob
import os
import re
import shutil
import sys
import sysconfig
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from string import Template

from orchestrator.devices.locks import NodeLocks
from orchestrator.digest import digest
from orchestrator.errors import PointError
from orchestrator.measuring.mentions import mentioned_paths, mentioned_variables, shell_variables
from orchestrator.model.kernel import Kernel
from orchestrator.model.python_syntax import imported_names
from orchestrator.processes.supervisor import Command, Supervisor
from orchestrator.toolchains.search_paths import with_flag_files

_FILES_PER_FOLDER = 20_000
_LDD_SECONDS = 60
_LOADED = re.compile(r"(?:=> |^\s*)(/.*) \(0x", re.MULTILINE)
_VARIABLE = re.compile(r"\$\w+|\$\{\w+\}")
_FOLDER_FLAGS = ("-fprofile-use=", "-fprofile-instr-use=", "-fprofile-dir=", "-fauto-profile=")


class OutsideFiles:
    """Each answer is a digest, or empty if there are no such files. It is kept for the run."""

    def __init__(self, supervisor: Supervisor, locks: NodeLocks) -> None:
        self._supervisor, self._locks = supervisor, locks
        self.named_by_flags = cache(self._named_by_flags)
        self.named_by_command = cache(self._named_by_command)
        self._listed_libraries = cache(self._list_libraries)
        self._listing: dict[Path, threading.Lock] = {}
        self.imported_modules = cache(self._imported_modules)
        self.named_by_sources = cache(self._named_by_sources)
        self._variables_of_kernel = cache(mentioned_variables)
        self._stamps_of = cache(_stamps_of_pattern)

    def declared(self, kernel: Kernel, env: Mapping[str, str]) -> tuple[str, list[str]]:
        """What the manifest's `reads` names, and those of its paths that match no file."""
        found, missing = list[object](), []
        for entry in kernel.manifest.reads:
            pattern = os.path.expanduser(Template(entry).safe_substitute(env))  # noqa: PTH111
            if _VARIABLE.fullmatch(entry):
                found.append(self._value(env.get(entry.strip("${}"))))
            elif pattern.startswith("/"):
                found.append(self._stamps_of(pattern, True))
            else:
                found.append(
                    {name: kernel.sources.files[name].digest for name in kernel.files_matching(pattern)}
                )
            missing += [] if found[-1] else [entry]
        return digest(found) if found else "", missing

    def variables(self, kernel: Kernel, commands: Iterable[str], env: Mapping[str, str]) -> str:
        """The values of those that the kernel's code or these commands seem to read."""
        names = self._variables_of_kernel(kernel) | shell_variables(" ".join(commands))
        values = {name: self._value(env[name]) for name in names & env.keys()}
        return digest(values) if values else ""

    def _value(self, text: str | None) -> list[object]:
        """A variable's, with the file that it may name."""
        return [text, self._stamps_of(glob.escape(text), False) if text and text.startswith("/") else None]

    def _named_by_sources(self, kernel: Kernel) -> str:
        """The files whose absolute paths stand in the kernel's code."""
        stamps = [self._stamps_of(path, False) for path in sorted(mentioned_paths(kernel))]
        return digest(stamps) if any(stamps) else ""

    def _named_by_flags(self, kernel: Kernel, words: tuple[str, ...]) -> str:
        """Such as `@flags.txt`, a profile, a linker script or a plug-in."""
        own = kernel.sources.files
        with suppress(PointError):  # The build reports a file that is too long.
            words = tuple(with_flag_files(words, own))
        names = {os.path.normpath(piece) for word in words for piece in re.split("[@=,]", word) if piece}
        folders = [
            os.path.normpath(word.partition("=")[2]) for word in words if word.startswith(_FOLDER_FLAGS)
        ]
        inside = {
            name: file.digest
            for name, file in own.items()
            if name in names or any(Path(name).is_relative_to(folder) for folder in folders)
        }
        paths = [Path(name) for name in names if name.startswith("/")]
        paths += [path for folder in folders if folder.startswith("/") for path in _files_under(Path(folder))]
        outside = _stamps(paths)
        return digest(inside, outside) if inside or outside else ""

    def _named_by_command(self, words: tuple[str, ...], search_path: str | None) -> str:
        """The program that is started, and the files that are named by absolute paths."""
        started = None if "/" in words[0] else shutil.which(words[0], path=search_path)
        pieces = (piece for word in words for piece in (word, word.partition("=")[2]))
        return digest(_stamps(Path(name) for name in (started or "", *pieces) if name.startswith("/")))

    def loaded_libraries(self, image: Path, library_path: str, preload: str) -> str:
        """What the loader brings in, which can be more, or other, than what the linker saw."""
        with self._listing.setdefault(image, threading.Lock()):  # The next batch asks at the same moment.
            return self._listed_libraries(image, library_path, preload)

    def _list_libraries(self, image: Path, library_path: str, preload: str) -> str:
        env = {"PATH": os.defpath, "LD_LIBRARY_PATH": library_path}
        listing = ""
        with suppress(OSError, PointError), self._locks.node(alone=False):
            listing = self._supervisor.run(Command(["ldd", str(image)], env), _LDD_SECONDS).output
        paths = map(Path, [*_LOADED.findall(listing), *re.findall("/[^: ]+", preload)])
        return digest(_stamps(path for path in paths if not path.is_relative_to(image.parent)))

    def _imported_modules(self, kernel: Kernel, python_path: str) -> str:
        """Those under development: on the module search path or installed as editable, and their imports."""
        files = kernel.sources.files
        sources = {name: file.content for name, file in files.items() if name.endswith(".py")}
        own = {part.removesuffix(".py") for name in sources for part in Path(name).parts}
        # Captured functions import us. Our own changes count through the protocol, as for any kernel.
        seen, found = {*own, *sys.stdlib_module_names, "orchestrator"}, list[Path]()
        unread = list(sources.values())
        while names := {name for source in unread for name in imported_names(source)} - seen:
            seen |= names
            places = (place for name in names for place in _module_places(name, python_path))
            paths = [path for place in places for path in _files_under(place) if path.is_file()]
            found += (path for path in paths if path.suffix in (".py", ".so"))
            unread = [path.read_bytes() for path in paths if path.suffix == ".py"]
        stamps = _stamps(found)
        return digest(stamps) if stamps else ""


def _stamps_of_pattern(pattern: str, with_folders: bool) -> list[tuple[str, int, int]]:
    places = list(map(Path, islice(glob.iglob(pattern), _FILES_PER_FOLDER)))  # noqa: PTH207
    return _stamps((path for place in places for path in _files_under(place)) if with_folders else places)


def _stamps(paths: Iterable[Path]) -> list[tuple[str, int, int]]:
    """Size and time stand in for the content of files that can be gigabytes long."""
    stamps = set()
    for path in paths:
        with suppress(OSError):
            if path.is_file() and path.parts[1] not in ("proc", "sys"):
                stamps.add((str(path), path.stat().st_size, path.stat().st_mtime_ns))
    return sorted(stamps)


def _files_under(place: Path) -> Iterable[Path]:
    return islice(place.rglob("*"), _FILES_PER_FOLDER) if place.is_dir() else [place]


def _module_places(name: str, python_path: str) -> list[Path]:
    with suppress(ImportError, ValueError):
        asked = list(filter(None, python_path.split(":")))
        # In the order of a child's search path, which ends with the working folder.
        spec = PathFinder.find_spec(name, asked) or find_spec(name)
        if spec := spec or PathFinder.find_spec(name, [str(Path.cwd())]):
            places = map(Path, spec.submodule_search_locations or [spec.origin or "/dev/null"])
            installed = sysconfig.get_path("purelib")
            return [p for p in places if "site-packages" not in p.parts and not p.is_relative_to(installed)]
    return []
