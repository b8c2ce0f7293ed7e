"""A build that failed: its whole log, and the few lines of it that say why."""

import re
from collections.abc import Sequence
from itertools import takewhile

from orchestrator.errors import PointError
from orchestrator.model.failures import failure_message
from orchestrator.processes.output import last_lines
from orchestrator.toolchains.dependencies import split_link_trace

_LINES_SHOWN, _WIDTH_SHOWN = 6, 300

# A severity where tools print one: first, or after a place or the tool's name. Not a word in a file's name.
_SEVERITY = r"(?:^|: |^[\w.+-]+ |, line \d+; )(?:[a-z]+ ){{0,2}}(?:{})(?: #?[\w-]*\d[\w-]*)? *(?::| at )"
_ERROR = re.compile(_SEVERITY.format("error|fatal") + r"|^[A-Z0-9+]+-[SF]-\d|: \*\*\* ", re.IGNORECASE)
_WARNING = re.compile(_SEVERITY.format("warning|note|remark|info"), re.IGNORECASE)
# A driver or make, saying only that what it started has failed.
_RELAY = re.compile(r"returned \d+ exit status|failed with exit code|\*\*\* .*Error \d+|assembly aborted")
_FROM_A_TOOL = re.compile(r"[^\s:]+(?: \w+ *)?:")
_CONTEXT = re.compile(
    r"\s*$|\s*(In file included )?from \S+:\d|(?!.*error:).*: (In|in|At) .*:$"
    r"|make\S*: (Entering|Leaving) directory"
)
_PLACE = re.compile(r"\S+:\d+:\d+:$")  # gfortran's comes before its excerpt and its message.
_EXCERPT = re.compile(r"\s*(\d+|\+\+\+)? *\||\s")
_CARET = re.compile(r"[\s~]*\^[\s~^]*$")
_TEMPORARY_FILE = re.compile(r"(?<![^\s'`(])/\S*/(cc\w{6}|tmpxft_\w+|[\w.-]+-[0-9a-f]{6})\.[\w.]+")


class BuildError(PointError):
    """A compiler or a build command has failed. `log` is all that it printed."""

    def __init__(self, cause: str, command: str, log: str) -> None:
        super().__init__("build_failed", failure_message(cause, command))
        self.args, self.cause, self.command, self.log = (cause, command, log), cause, command, log

    def explained(self, before: str = "", after: str = "") -> "BuildError":
        """With a line of ours before the compiler's, or after them."""
        return BuildError("\n".join(filter(None, (before, self.cause, after))), self.command, self.log)


def build_failure(command: str, log: str, folder: str = "") -> BuildError:
    """The first complaint leads, since later ones tend to follow from it.

    It names no `folder` or temporary file, so that equal failures read alike.
    """
    text = split_link_trace(log.replace(f"{folder}/", "") if folder else log)[1]
    lines = [_TEMPORARY_FILE.sub("(temporary file)", line[: 4 * _WIDTH_SHOWN]) for line in text.splitlines()]
    shown = "\n".join(line[:_WIDTH_SHOWN] for line in _first_complaint(lines)[:_LINES_SHOWN])
    return BuildError(shown or last_lines("\n".join(lines)) or last_lines(log), command, log)


def _first_complaint(log: Sequence[str]) -> list[str]:
    lines = [line for line in log if not _CONTEXT.match(line)]
    # Before version 17, clang marks an excerpt only by the caret under it.
    excerpts = {index - 1 for index, line in enumerate(lines) if _CARET.match(line)}
    excerpts |= {index for index, line in enumerate(lines) if _EXCERPT.match(line)}
    said = {index: line for index, line in enumerate(lines) if index not in excerpts}
    first = next((index for index, line in said.items() if _is_error(line)), None)
    if first is None:
        return []
    earlier = [index for index in said if index < first]
    if _RELAY.search(lines[first]):  # The complaint has no severity, as a linker's has none.
        others = (said[index] for index in reversed(earlier) if not _is_warning(said[index]))
        complaints = list(takewhile(_FROM_A_TOOL.match, others))[::-1]
        return (
            list(dict.fromkeys([*complaints, lines[first]]))
            if complaints
            else lines[: first + 1][-_LINES_SHOWN:]
        )
    if earlier and _PLACE.match(lines[earlier[-1]]):
        return lines[earlier[-1] : first + 1]
    later = (index for index, line in said.items() if index > first and _ends_a_complaint(line))
    return lines[first : next(later, None)]


def _is_error(line: str) -> bool:
    error, warning = _ERROR.search(line), _WARNING.search(line)
    return bool(error and not (warning and warning.start() <= error.start()))


def _is_warning(line: str) -> bool:
    return bool(_WARNING.search(line) or _PLACE.match(line))


def _ends_a_complaint(line: str) -> bool:
    return _is_error(line) or "warning" in line
