"""Parses Python, from any thread."""

import ast
import threading

# Python 3.11 keeps the parser's depth for the whole interpreter, and two threads at once spoil it.
_PARSING = threading.RLock()


def parse_module(source: str | bytes, file: str = "<unknown>") -> ast.Module:
    with _PARSING:
        return ast.parse(source, file)


def parse_expression(text: str) -> ast.expr:
    with _PARSING:
        return ast.parse(text, mode="eval").body
