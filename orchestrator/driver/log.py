"""A run's log: what it told its user, and the tracebacks of our own faults."""

from datetime import UTC, datetime

from orchestrator.model.runs import LogEntry
from orchestrator.planning.config import Config
from orchestrator.processes.output import without_quoted
from orchestrator.processes.redaction import redacted

# In characters. Faults have room of their own, so that no flood of notices can keep one out.
_LONGEST_ENTRY = 32_000
_ROOM_FOR_NOTICES, _ROOM_FOR_FAULTS = 64_000, 128_000
_AROUND_AN_ENTRY = 64


class RunLog:
    """Adds to `entries`, without secrets and up to a size. A run's last words always have room."""

    def __init__(self, entries: list[LogEntry], config: Config) -> None:
        self.has_faults = False
        self._entries, self._secrets = entries, config.secrets
        self._room = {False: _ROOM_FOR_NOTICES, True: _ROOM_FOR_FAULTS}

    def add_notice(self, text: str, is_last: bool = False) -> None:
        """Logs a line for the user, less any job's output, which can echo a prologue."""
        self._add(without_quoted(text), False, is_last)

    def add_fault(self, trace: str, is_last: bool = False) -> None:
        """Logs a traceback, unless the log has it already."""
        self.has_faults = True
        self._add(trace, True, is_last)

    def _add(self, text: str, is_fault: bool, is_last: bool) -> None:
        if self._room[is_fault] < 0 and not is_last:
            return
        text = _shortened(redacted(self._secrets.possible(text)).encode(errors="backslashreplace").decode())
        if is_fault and any(entry.text == text for entry in self._entries):
            return
        self._room[is_fault] -= len(text) + _AROUND_AN_ENTRY
        if self._room[is_fault] < 0 and not is_last:
            text = f"The log is full, and leaves out further {'faults' if is_fault else 'notices'}."
        self._entries.append(LogEntry(datetime.now(UTC).isoformat(timespec="seconds"), text, is_fault))


def _shortened(text: str) -> str:
    half = _LONGEST_ENTRY // 2
    return text if len(text) <= _LONGEST_ENTRY else f"{text[:half]}\n[...]\n{text[-half:]}"
