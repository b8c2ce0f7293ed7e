"""The import path that the released manual gives for `VariantSpec`."""

from orchestrator.model.manifest import VariantSpec

__all__ = ["VariantSpec"]
