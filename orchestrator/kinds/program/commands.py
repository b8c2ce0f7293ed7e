"""Reads a program's commands from the manifest, and refuses what only a shell would understand."""

import re
import shlex
from collections.abc import Sequence
from typing import Any

from orchestrator.model.commands import COMPILER_NAMES, THEN, steps
from orchestrator.model.validation import BadValueError, require

BUILD_NAMES = (*COMPILER_NAMES, "flags")

_SHELL_OPERATOR = re.compile(r"\|\|?|[;&<]|[12&]?>>?(&\d)?")
_SHELL_REMEDY = 'commands run without a shell. For one, write [sh, -c, "..."]'


def read_command(key: str, given: Sequence[Any]) -> tuple[str, ...]:
    """From a list of words, a list of such lists, or one line of text."""
    words: list[str] = []
    is_nested = any(isinstance(item, list) for item in given)
    for step in given if is_nested else [given] if given else []:
        words += [
            *([THEN] if words else []),
            *_words(key, step if isinstance(step, list | tuple) else [step]),
        ]
    require(key != "run" or THEN not in words, key, f"this is one command, and {_SHELL_REMEDY}")
    for program, *arguments in steps(words):
        require(program, key, "a command starts with an empty word")
        require(program != "cd", key, f"'cd' has no effect: {_SHELL_REMEDY}, or use make -C")
        require(not re.match(r"\w+=", program), key, f"to set a variable, write [env, {program}, ...]")
        is_a_line = re.match(r"(\./)?[^/{\s]+\s", program)
        require(not is_a_line, key, f"'{program}' is not one word. Several steps are a list of lists")
        for operator in filter(_SHELL_OPERATOR.fullmatch, arguments):
            remedy = "; for input there is `stdin`" if operator == "<" else ""
            require(False, key, f"'{operator}' has no effect: {_SHELL_REMEDY}{remedy}")
    return tuple(words)


def _words(key: str, step: Sequence[Any]) -> list[str]:
    require(step, key, "a step is empty")
    for word in step:
        require(isinstance(word, str), key, f'expected text, got {word!r}. Quote a placeholder: "{{size}}"')
    if len(step) > 1:
        return list(step)
    try:
        words = shlex.split(step[0])
    except ValueError as error:
        raise BadValueError((key,), f"cannot split {step[0]!r}: {error}") from None
    require(words, key, "is empty")
    for word in words:
        require(
            word.count("{") == word.count("}"), key, f"'{word}' cuts a placeholder. Write a list of words"
        )
    return words
