"""Moves the arrays: a kernel's arguments, and the blocks that it or a program gets from malloc."""

from types import MappingProxyType

from orchestrator.diagnose.difference import Difference, Side
from orchestrator.diagnose.experiments.optimiser import vector_bytes
from orchestrator.diagnose.procedure import Change
from orchestrator.model.alterations import Alteration
from orchestrator.model.points import Arm

_PAGE_BYTES, _MALLOC_ALIGNMENT = 4096, 16
_LARGEST_SPLIT_COST = 3.0


def _allocates(side: Side) -> bool:
    return side.may_call(r"[mc]alloc|_Zn[wa]|operator new")


def _takes_blocks(side: Side) -> bool:
    return _allocates(side) or side.may_call("aligned_alloc|memalign")


def _large_arrays(side: Side) -> int:
    """Of those that the native harness places."""
    arguments = side.call.arguments if side.variant.product == "library" else ()
    return sum(argument.nbytes >= _PAGE_BYTES for argument in arguments if argument.shape)


class StaggeredArrays(Change):
    """Arrays that start alike within a page compete for the same sets, and their loads wait on stores."""

    name, words = "staggered_arrays", "each array at another place in its page"
    mechanisms = MappingProxyType({"slow": ("set_conflicts",)})

    def applies(self, difference: Difference) -> bool:
        return difference.is_on_cpu and (_large_arrays(difference.slow) > 1 or _takes_blocks(difference.slow))

    def arm(self, side: Side, difference: Difference) -> Arm:
        alteration = Alteration(
            arrays="staggered" if _large_arrays(side) else "",
            preload="STAGGER_BLOCKS" if _takes_blocks(side) else "",
        )
        return Arm(side.point, alteration)


class AlignedBlocks(Change):
    name, words = "aligned_blocks", "malloc's large blocks aligned to 64 bytes"
    mechanisms = MappingProxyType({"slow": ("alignment",)})

    def applies(self, difference: Difference) -> bool:
        is_wide = vector_bytes(difference.slow) > _MALLOC_ALIGNMENT
        return is_wide and _allocates(difference.slow) and difference.gap < _LARGEST_SPLIT_COST

    def arm(self, side: Side, difference: Difference) -> Arm:
        return Arm(side.point, Alteration(preload="ALIGN_BLOCKS"))


class MisalignedArrays(Change):
    """Arguments are aligned, so a side that is not has shifted them itself. Then both are not."""

    name, words = "misaligned_arrays", "each array moved by one element"
    mechanisms = MappingProxyType({"fast": ("alignment",), "slow": ("alignment",)})

    def applies(self, difference: Difference) -> bool:
        # Scalar code would be spared, whatever made it slow.
        is_alike = vector_bytes(difference.slow) == vector_bytes(difference.fast) > 0
        is_small = difference.gap < _LARGEST_SPLIT_COST
        return difference.is_on_cpu and is_alike and is_small and all(map(_large_arrays, difference))

    def arm(self, side: Side, difference: Difference) -> Arm:
        return Arm(side.point, Alteration(arrays="misaligned"))
