"""The outside files and the variables that a kernel's code names in its text.

A name that is only mentioned costs a needless measurement when it changes. One that is put together as the
code runs is not seen, and belongs in the manifest's `reads`.
"""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from orchestrator.model.kernel import Kernel
from orchestrator.model.languages import language_of

_OTHER_CODE = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".sh", ".bash")
_QUOTED = re.compile(rb""""([^"\n\0]{1,500})"|'([^'\n\0]{1,500})'""")
_ASKS_ENVIRONMENT = re.compile(rb"getenv|environ", re.IGNORECASE)  # Fortran has get_environment_variable.
_SHELL_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)")
_PATH = re.compile(r"(?:^|(?<=[\s=\"'<]))~?/[^\s\"'\\;|&<>()]+")
_FILLED_IN = re.compile(r"\$?\{[^}]*\}|%[\d.]*l*[a-z]|\$\w+|\[\*\]")
_FILE_NAME = re.compile(r"[^\s/][^\s]*\.\w+|[\w-]+")
# These differ between two runs that are alike.
_EVER_CHANGING = {"_", "PWD", "OLDPWD", "SHLVL", "RANDOM"}


def mentioned_variables(kernel: Kernel) -> set[str]:
    """If the code asks for any variable, each of its strings may be the name of one."""
    code = list(_code(kernel))
    asks = any(_ASKS_ENVIRONMENT.search(content) for content in code)
    names = {text for content in code if asks for text in _strings(content) if text.isidentifier()}
    scripts = (os.fsdecode(content) for content in code if _is_script(content))
    return (names - _EVER_CHANGING).union(*map(shell_variables, scripts))


def shell_variables(text: str) -> set[str]:
    return set(_SHELL_VARIABLE.findall(text)) - _EVER_CHANGING


def mentioned_paths(kernel: Kernel) -> set[str]:
    """Patterns for `glob`: each absolute path, and each named folder joined with its file's other strings."""
    patterns: set[str] = set()
    for content in _code(kernel):
        strings = _strings(content)
        texts = [*strings, os.fsdecode(content) if _is_script(content) else ""]
        whole = (text for text in strings if text.startswith(("/", "~/")))
        paths = {os.path.expanduser(p) for p in (*whole, *_PATH.findall("\n".join(texts)))}  # noqa: PTH111
        folders = [path for path in paths if path.strip("/.") and os.path.isdir(path)]  # noqa: PTH112
        names = list(filter(_FILE_NAME.fullmatch, strings)) if folders else []
        paths.update(f"{folder}/{name}" for folder in folders for name in names)
        patterns.update(_FILLED_IN.sub("*", glob.escape(path)) for path in paths)
    # "/%s" or "/*" names no place.
    return {pattern for pattern in patterns if re.match(r"/+[\w.-]+/", pattern)}


def _code(kernel: Kernel) -> Iterator[bytes]:
    for name in kernel.content_files:
        content = kernel.sources.files[name].content
        if language_of(name) or Path(name).suffix in _OTHER_CODE or content.startswith(b"#!"):
            yield b"#!/bin/sh\n" * name.endswith((".sh", ".bash")) + content


def _is_script(content: bytes) -> bool:
    return bool(re.match(rb"#!.*sh\b", content))


def _strings(content: bytes) -> set[str]:
    return {
        os.fsdecode(double or single) for double, single in _QUOTED.findall(content.replace(b'\\"', b" "))
    }
