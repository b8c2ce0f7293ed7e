"""Gets the causes of a run's differences. Analysis is another package, so it runs as a command."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

import orchestrator
from orchestrator.digest import digest
from orchestrator.model.briefs import Brief, BriefRequest
from orchestrator.model.points import Point
from orchestrator.toolchains.cache import cache_folder

_LONGEST_WAIT_SECONDS = 60
_WAITING = "Looking for the causes. Ctrl-C skips that."
# Collections during the imports and at the exit would take a third of its time.
_BRIEF = "import gc; gc.set_threshold(500_000); from analysis.brief import main; main(); gc.freeze()"


def whole_explanation(store: str, run: str, points: Sequence[Point]) -> list[str]:
    """All that `explain` says of these points."""
    where = " or ".join(f"point_id == '{point.id}'" for point in points)
    words = ["-m", "analysis", "explain", "--where", where, "--", store, run]
    with suppress(OSError, KeyboardInterrupt), _shown_meanwhile(_WAITING):
        return _run_python(words, stderr=subprocess.STDOUT).decode(errors="replace").splitlines()
    return []


def brief_explanation(request: BriefRequest, build_cache: str | None) -> Brief | None:
    """The largest differences with their causes, or None if they cannot be had. Ctrl-C ends the wait.

    A finished run never changes, so the answer is kept in the build cache, for the same command to reuse.
    """
    failures = (OSError, subprocess.SubprocessError, msgspec.DecodeError, KeyboardInterrupt)
    with suppress(*failures), tempfile.TemporaryDirectory() as fallback:
        folder = cache_folder(build_cache, Path(fallback)) / digest("briefs", orchestrator.__version__)
        kept = folder / digest(request)
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(kept.read_bytes(), type=Brief)
        with _shown_meanwhile(_WAITING):
            answer = ask_for_brief(msgspec.json.encode(request))
        brief = msgspec.json.decode(answer, type=Brief)
        with suppress(OSError):
            folder.mkdir(0o700, exist_ok=True)
            kept.write_bytes(answer)
        return brief
    return None


def ask_for_brief(request: bytes) -> bytes:
    return _run_python(
        ["-c", _BRIEF], input=request, stderr=subprocess.DEVNULL, timeout=_LONGEST_WAIT_SECONDS
    )


@contextmanager
def _shown_meanwhile(line: str) -> Iterator[None]:
    """On a terminal only, where it can be erased again."""
    is_terminal = sys.stderr.isatty()
    print(line * is_terminal, end="", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        print("\r\x1b[2K" * is_terminal, end="", file=sys.stderr, flush=True)


def _run_python(words: Sequence[str], **options: Any) -> bytes:
    # It must find the package beside ours, and not a folder of the user's that has its name.
    search_path = [str(Path(orchestrator.__file__).parents[1]), os.environ.get("PYTHONPATH")]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, search_path))}
    command = [sys.executable, "-P", *words]
    return bytes(subprocess.run(command, env=env, stdout=subprocess.PIPE, check=False, **options).stdout)
