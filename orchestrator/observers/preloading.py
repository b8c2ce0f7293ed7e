"""Builds an observer's library, and has a point's processes load it before their own code."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from orchestrator.errors import CancelledError, PointError
from orchestrator.observers.base import NotUnderstoodError, Observable
from orchestrator.processes.faults import internal_error
from orchestrator.processes.memory_file import MemoryFile

_FLAGS = ("-shared", "-fPIC", "-fvisibility=hidden", "-pthread")
# A private unwinder takes none of the program's locks. stacks.h says why it is wrapped.
_UNWINDER = ("-static-libgcc", "-Wl,--wrap=_Unwind_Find_FDE")
_PATIENCE, _LEAST_PATIENCE_SECONDS = 20, 30.0


def library_of(runner: Observable, source: Path, *flags: str) -> MemoryFile:
    """In memory: LD_PRELOAD cannot name a path with a space or a colon, which the build cache's may have."""
    library = MemoryFile()
    Path(library.path).write_bytes(runner.compile_tool(source, [*_FLAGS, *_UNWINDER, *flags]).read_bytes())
    return library


def preloading(runner: Observable, *libraries: MemoryFile) -> dict[str, str]:
    """The variables that load them. The user's come first, and a sanitizer is told not to insist on that."""
    own = runner.environment
    paths = [own.get("LD_PRELOAD", ""), *(library.path for library in libraries)]
    return {
        "LD_PRELOAD": " ".join(paths).strip(),
        "ASAN_OPTIONS": f"verify_asan_link_order=0:{own.get('ASAN_OPTIONS', '')}",
    }


@contextmanager
def impatient(runner: Observable) -> Iterator[None]:
    """Should a library make the point hang, it is stopped long before `measure.timeout`."""
    settings = runner.settings
    limit = max(_PATIENCE * runner.round_cost, _LEAST_PATIENCE_SECONDS)
    runner.settings = replace(settings, timeout=min(settings.timeout, limit))
    try:
        yield
    finally:
        runner.settings = settings


@contextmanager
def optional_pass(runner: Observable, sought: str) -> Iterator[None]:
    """Whatever goes wrong in it, the point keeps its time, and its message says what is missing and why."""
    try:
        with impatient(runner):
            yield
    except CancelledError:
        raise
    except NotUnderstoodError as error:
        runner.note(f"no {sought}: {error}")
    except Exception as error:
        failure = error if isinstance(error, PointError) else internal_error(error, f"the pass for {sought}")
        runner.note(f"no {sought}: the pass that finds them failed: {failure}")
