"""The flags that an umbrella flag such as -O3 or -ffast-math stands for."""

import re
from collections.abc import Callable

from orchestrator.blame.changes import Change

_LIST_OPTIONS = "-Q --help=optimizers --help=params"

_UMBRELLA = re.compile(r"-O\w*|-ffast-math|-funsafe-math-optimizations|--?use_fast_math")
_LISTED = re.compile(r"^ +(-f[\w-]+=?|--param=[\w-]+=)\S*\s+(\S+)\s*$", re.MULTILINE)

# These compilers do not list parts, but their manuals do.
_LLVM_UNSAFE_MATH = ("-fno-signed-zeros", "-fno-trapping-math", "-fassociative-math", "-freciprocal-math")
_LLVM_FAST_MATH = ("-fno-math-errno", "-ffinite-math-only", "-ffp-contract=fast", *_LLVM_UNSAFE_MATH)
_CUDA_FAST_MATH = ("--ftz=true", "--prec-div=false", "--prec-sqrt=false")
_DOCUMENTED = {
    "-ffast-math": _LLVM_FAST_MATH,
    "-funsafe-math-optimizations": _LLVM_UNSAFE_MATH,
    "-Ofast": ("-O3", *_LLVM_FAST_MATH),
    "--use_fast_math": _CUDA_FAST_MATH,
    "-use_fast_math": _CUDA_FAST_MATH,
}


def is_umbrella(change: Change) -> bool:
    return bool(_UMBRELLA.fullmatch(change.new or change.old))


def parts_of(change: Change, without: str, with_it: str, ask_compiler: Callable[[str], str]) -> list[str]:
    """Flags that, appended to `without`, should do what the change does. Empty if they are not known.

    `ask_compiler` gives what the compiler prints for these flags, or nothing if it refuses them.
    """
    before, after = (_settings(ask_compiler(f"{flags} {_LIST_OPTIONS}")) for flags in (without, with_it))
    if before and after:
        return [flag for option, flag in after.items() if before.get(option) != flag]
    return list(_DOCUMENTED.get(change.new, ()))


def _settings(listing: str) -> dict[str, str]:
    """For each option that gcc lists, the flag that gives it this value."""
    settings = {}
    for option, value in _LISTED.findall(listing):
        if value in ("[enabled]", "[disabled]") and not option.endswith("="):
            settings[option] = (
                option if value == "[enabled]" else f"-fno-{option[2:]}".replace("-fno-no-", "-f")
            )
        elif option.endswith("=") and not value.startswith(("[", "-")):
            settings[option] = option + value
    return settings
