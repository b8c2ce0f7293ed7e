"""Tells a fault of ours from one of the user's code or its device, so that no kernel is blamed for ours."""

import errno
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from orchestrator.errors import InternalError, PointError
from orchestrator.model.text import without_colours
from orchestrator.processes.redaction import redacted

_LONGEST_SUMMARY = 300
_USERS_MARK = "raised by the user's code"
# Any other module in a child is the user's, or drives a device.
_OWN_PACKAGES = sys.stdlib_module_names | {
    *("__main__", "sitecustomize", "orchestrator"),
    *("capstone", "elftools", "msgspec", "numpy", "psutil"),
}


@contextmanager
def users_code() -> Iterator[None]:
    """Marks what is raised inside as the user's mistake.

    It belongs wherever we load or call their code, or take its values: a wrong signature, a syntax error or
    a wrong type leaves no frame of theirs in the traceback.
    """
    try:
        yield
    except BaseException as error:
        error.add_note(_USERS_MARK)
        raise


def failure_of(error: BaseException, hint: str = "") -> PointError:
    """What an exception in a child makes of its point. `hint` ends the message of one that crashed."""
    if isinstance(error, PointError):
        return error
    if _is_ours(error):
        return internal_error(error, "a worker's child")
    return PointError("crashed", describe_exception(error) + hint)


def internal_error(error: BaseException, place: str) -> InternalError:
    """Describes a fault of ours. Call it in the process that failed, which knows its own secrets."""
    summary = redacted(f"{type(error).__name__}: {error}")[:_LONGEST_SUMMARY]
    trace = redacted("".join(traceback.format_exception(error))).rstrip()
    return InternalError(
        f"a fault in kernel-orchestrator, not in the kernel: {summary}",
        f"A fault in kernel-orchestrator itself, in {place}:\n{trace}",
    )


def describe_exception(error: BaseException) -> str:
    """The error, and the last line of the user's code that led to it."""
    ours = (str(Path(__file__).parents[1]), sys.prefix, sys.base_prefix, "<")
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith("/")]
    theirs = [f for f in frames if not f.filename.startswith(ours)]
    place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {without_colours(str(error))[:2000]}{place}"


def _is_ours(error: BaseException) -> bool:
    is_too_large = isinstance(error, MemoryError) or (
        isinstance(error, OSError) and error.errno == errno.ENOMEM
    )
    if is_too_large or _USERS_MARK in getattr(error, "__notes__", ()):
        return False
    frames = traceback.walk_tb(error.__traceback__)
    modules = {type(error).__module__, *(frame.f_globals.get("__name__", "builtins") for frame, _ in frames)}
    return all(str(module).partition(".")[0] in _OWN_PACKAGES for module in modules)
