"""Finds the parts that can be added by adding a file: kinds, devices, observers, toolchains, clusters."""

import importlib
import pkgutil
from functools import cache
from typing import Any


def module_names(package: str) -> tuple[str, ...]:
    """The public files and folders of a package, none of which is imported."""
    found = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return tuple(module.name for module in found if not module.name.startswith("_"))


def folder_names(package: str) -> list[str]:
    found = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return [module.name for module in found if module.ispkg]


@cache
def implementations(package: str, name: str, base: type) -> list[Any]:
    """The subclasses of `base` that this file or folder of the package defines, whatever they are called."""
    module = importlib.import_module(f"{package}.{name}")
    classes = (value for value in vars(module).values() if isinstance(value, type))
    return [c for c in classes if issubclass(c, base) and c is not base and c.__module__ == module.__name__]


def implementation(package: str, name: str, base: type) -> Any:
    """The subclass of `base` that this file or folder defines; of several, the last."""
    return implementations(package, name, base)[-1]
