"""Finds the modes that a config turns on."""

from dataclasses import fields
from pathlib import Path

import orchestrator
from orchestrator.driver.mode import Mode
from orchestrator.planning.plan import Plan
from orchestrator.seams import implementation


def modes_of(plan: Plan) -> list[Mode]:
    """One for each key that is set and names a folder with a `mode.py`, in the order of the keys.

    Raises the mistakes that the modes find in the plan.
    """
    keys = (field.name for field in fields(plan.config) if getattr(plan.config, field.name))
    return [
        implementation(f"orchestrator.{key}", "mode", Mode)(plan)
        for key in keys
        if any(Path(root, key, "mode.py").is_file() for root in orchestrator.__path__)
    ]
