"""How this process was started: as `python -m MODULE`, as a console script, or by a user's own program.

Both packages import this file before any other, so it imports only what Python has loaded already.
"""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

_SCRIPTS = {"orchestrator": "kernel-orchestrator", "analysis": "kernel-analysis"}
_ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))  # noqa: PTH100, PTH120


def _started_module() -> str:
    """That of `python -m MODULE`. Its name stands before the arguments, perhaps joined to the `-m`."""
    main = getattr(sys.modules.get("__main__"), "__spec__", None)
    return main.name if main else sys.orig_argv[-len(sys.argv)] if sys.argv[:1] == ["-m"] else ""


_AS_MODULE = _started_module().removeprefix("-m").partition(".")[0] in _SCRIPTS
_AS_SCRIPT = any(word.rpartition("/")[2] in _SCRIPTS.values() for word in sys.argv[:1])


def command(module: str) -> str:
    """The words that start `analysis`, `orchestrator` or `orchestrator.new` the way that this user does."""
    import shlex
    import shutil

    if not _AS_SCRIPT:
        return shlex.join([sys.orig_argv[0] if _AS_MODULE else "python", "-m", module])
    package, *subcommand = module.split(".")
    script = _SCRIPTS[package]
    if not shutil.which(script):
        script = os.path.join(os.path.dirname(sys.argv[0]), script)  # noqa: PTH118, PTH120
    return shlex.join([script, *subcommand])


class _OwnPackagesFinder:
    """Finds our two packages in a checkout, and nothing else that lies there."""

    def __init__(self) -> None:
        self._found = {name: PathFinder.find_spec(name, [_ROOT]) for name in _SCRIPTS}

    def find_spec(self, name: str, target: ModuleType | None = None) -> ModuleSpec | None:
        return self._found.get(name)


def keep_users_files_out_of_imports() -> None:
    """A kernel's folder named `lz4`, or a `random.py`, must not be taken for the module of that name.

    `python -m` puts the working folder on the import path, and an editable install puts the checkout there.
    """
    if _AS_MODULE and not sys.flags.safe_path:
        first = sys.path.pop(0)
        if first == _ROOT and _ROOT not in sys.path:  # Children must find the same package.
            sys.path.insert(0, first)
    if (_AS_MODULE or _AS_SCRIPT) and not os.path.isdir(f"{_ROOT}/orchestrator/data"):  # noqa: PTH112
        sys.path_importer_cache[_ROOT] = _OwnPackagesFinder()
