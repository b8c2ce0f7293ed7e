"""The kinds of kernel. Each folder owns its manifest keys, its runner and its harness.

A folder's `__init__.py` subclasses `VariantSpec`. `shared/` holds what several kinds build on.
"""

from functools import cache

from orchestrator.model.variants import VariantSpec
from orchestrator.seams import implementations, module_names


@cache
def variant_types() -> list[type[VariantSpec]]:
    """Every kind, in the order in which they may claim a variant."""
    found = (kind for name in module_names(__name__) for kind in implementations(__name__, name, VariantSpec))
    return sorted(found, key=lambda kind: -kind.precedence)
