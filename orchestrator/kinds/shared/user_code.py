"""Loads the Python functions of a kernel's folder. Only children do this."""

import importlib.util
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from orchestrator.digest import digest
from orchestrator.processes.faults import users_code

_folders: set[str] = set()


def _load_module(path: Path) -> ModuleType:
    # Two kernels may each have a helper module of the same name.
    for name, module in list(sys.modules.items()):
        if not name.startswith("kernel_") and str(vars(module).get("__file__")).startswith(tuple(_folders)):
            del sys.modules[name]
    sys.path[:] = [str(path.parent), *(entry for entry in sys.path if entry not in _folders)]
    _folders.add(str(path.parent))
    spec = importlib.util.spec_from_file_location(f"kernel_{digest(str(path))}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


_loaded_once = cache(_load_module)


@users_code()
def load_function(path: Path, name: str, anew: bool = False) -> Callable[..., Any]:
    """`anew` runs its file again, and those beside it that it imports, so that they have no state."""
    function: Callable[..., Any] = getattr((_load_module if anew else _loaded_once)(path), name)
    return function
