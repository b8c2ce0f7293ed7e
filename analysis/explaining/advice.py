"""What to try about a loop that the compiler did not vectorise."""

import re

from analysis.explaining.causes import Side
from orchestrator.model.evidence import Loop

_REORDER = (
    "Let the sum be reordered: `omp simd reduction` on this loop with -fopenmp-simd, or -ffast-math for the "
    "whole file. Rounding will change."
)
_ERRNO = "Add -fno-math-errno: the loop can call sqrt, only so that it sets errno."
_PREVENTS = r"-f?no-(tree-(loop-)?)?vec|-fcheck=|-fbounds-check|-fsanitize=|-ftrapv"
_MATH = r"call to (?:__)?(?:exp|log|sin|cos|tan|pow|erf|atan|cbrt)\w*|library call"
_BY_REASON = (
    (r"call to sqrt", _ERRNO),
    (r"reorder floating|unsafe fp math", _REORDER),
    (
        _MATH,
        "Vector versions of math functions need -ffast-math with gcc, and also -fveclib=libmvec with clang.",
    ),
    (r"\bcall\b", "Let the callee be inlined (`static inline`, or -flto), or mark it `omp declare simd`."),
    (
        r"depend|alias|array bounds",
        "If the arrays never overlap and no turn needs an earlier one's result, "
        "say so with `restrict` or `omp simd`.",
    ),
    (
        r"control flow|switch|early exit|multiple exits",
        "Move the branch out of the loop, or make it a select.",
    ),
    (r"number of (loop )?iterations", "Give the loop a plain counter and a bound that it does not change."),
    (r"access pattern|strided|gather|data ref", "Let the innermost loop walk memory with a stride of one."),
    (r"profitable|beneficial|inefficient|cost", "Overrule the cost model with `omp simd`, and time it."),
)


def vectorising_advice(loop: Loop, side: Side) -> str:
    if loop.reported_vectorised:
        return _REORDER
    if loop.main.sets_errno:
        return _ERRNO
    reasons = " ".join([*(f"call to {callee}" for callee in loop.main.calls), *loop.missed])
    if switched_off := [flag for flag in side.flags if re.match(_PREVENTS, flag)]:
        return f"Remove {switched_off[0]}."
    if side.level in ("-O", "-O1", "-Og", "-Os", "-Oz"):
        return f"Use -O3: {side.level} vectorises little or nothing."
    advice = next((advice for pattern, advice in _BY_REASON if re.search(pattern, reasons)), "")
    by_gcc = "clang" not in side.command and re.search(r"\b(gcc|g\+\+|gfortran)", side.command)
    if (
        by_gcc
        and side.level == "-O2"
        and re.search(r"runtime alias check|peeled|^(no reason given)?$", reasons)
    ):
        return "Use -O3: at -O2 gcc vectorises few loops. A floating-point sum also needs -ffast-math."
    return advice
