"""Did the flags and the toolchain under test really make the program?"""

import re
import shlex
from collections.abc import Sequence

from orchestrator.errors import PointError
from orchestrator.model.expressions import placeholder_names
from orchestrator.toolchains.base import BuildJob
from orchestrator.toolchains.programs.watch import Invocation

_FOR_THE_LINKER = ("-Wl,", "-l", "-L", "-static", "-fuse-ld=", "-no-pie", "-pie")
_SETTING = re.compile(r"(-O)\w*|-[DU](\w+)(?:=.*)?|(-[fm])(?:no-)?([\w-]+)(?:=.*)?", re.DOTALL)
_CUMULATIVE = ("sanitize", "opt-info", "offload", "offload-options", "sycl-targets", "llvm")
_USE_PLACEHOLDERS = (
    'Pass "{cc}" (or "{cxx}", "{fc}") and "{flags}" in the variables that the build really uses'
)


def audit(job: BuildJob, calls: Sequence[Invocation]) -> list[str]:
    """Raises PointError if the time would carry the wrong label. Returns lesser doubts."""
    wanted = _flags_that_matter(job)
    compiles = [call for call in calls if call.sources]
    if not compiles:
        if (
            wanted and "{flags}" not in job.commands.build
        ):  # Else they went to a compiler that we do not know.
            raise _failure(f"no compiler was seen to get the flags {shlex.join(wanted)}")
        return ["no known compiler ran in its build, so the toolchain and flags are not verified"]
    for_linker = [word for word in wanted if word.startswith(_FOR_THE_LINKER) and word != "-lineinfo"]
    problems = {call: _problem([w for w in wanted if w not in for_linker], call) for call in compiles}
    heeding = [call for call in compiles if not problems[call]]
    if not heeding:
        raise _failure(problems[compiles[0]], compiles[0])
    for word in for_linker:
        if not any(call.links and word in call.arguments for call in calls):
            raise _failure(f"the flag {word} never reached the linker")
    # In a CUDA program under a host toolchain, nvcc is expected.
    if not any(call.is_the_toolchains or call.name == "nvcc" for call in heeding):
        raise _failure(f"it was compiled by {heeding[0].name}, not by {job.spec.toolchain}", heeding[0])
    deaf = {source.name for call in compiles if problems[call] for source in call.sources}
    foreign = {call.name for call in heeding if not call.is_the_toolchains}
    doubts = {"compiled without the flags under test": deaf, "the build also used": foreign}
    return [f"{what}: {', '.join(sorted(names)[:10])}" for what, names in doubts.items() if names]


def _flags_that_matter(job: BuildJob) -> list[str]:
    """A param is offered as a macro, but may be meant for the command line or for an expression."""
    in_commands = {name for text in job.commands.templates for name in placeholder_names(text)}
    contents = [job.kernel.sources.files[name].content for name in job.kernel.content_files]

    def is_idle(word: str) -> bool:
        macro = re.fullmatch(r"-D([A-Za-z]\w*)=.*", word)
        return bool(
            macro
            and (macro[1] in in_commands - {"size"} or not any(macro[1].encode() in c for c in contents))
        )

    return [word for word in job.spec.flags if not is_idle(word)]


def _problem(wanted: Sequence[str], call: Invocation) -> str:
    if missing := [word for word in wanted if word not in call.arguments]:
        return f"the flags under test ({shlex.join(missing)}) never reached the compiler"
    used = _last_by_setting(call.arguments)
    for setting, word in _last_by_setting(wanted).items():
        if used[setting] != word:
            return f"the build's own {used[setting]} overrides the {word} under test"
    return ""


def _last_by_setting(words: Sequence[str]) -> dict[object, str]:
    """Of two flags for one setting, such as -O0 and -O3, a compiler heeds the later."""
    found = filter(None, map(_SETTING.fullmatch, words))
    return {match.groups(): match[0] for match in found if match[4] not in _CUMULATIVE}


def _failure(problem: str, call: Invocation | None = None) -> PointError:
    seen = f"\nThe build ran: {shlex.join([call.name, *call.arguments])[:1000]}" if call else ""
    return PointError("build_failed", f"{problem}. {_USE_PLACEHOLDERS}{seen}")
