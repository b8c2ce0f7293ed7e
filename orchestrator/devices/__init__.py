"""The hardware that points run on. Each folder is a platform: a way to find, steer and time devices."""

from functools import cache

from orchestrator.devices.base import Platform
from orchestrator.seams import folder_names, implementation


@cache
def platforms() -> dict[str, Platform]:
    """By the name of its folder."""
    return {name: implementation(__name__, name, Platform)() for name in folder_names(__name__)}
