"""Makes gcc compile OpenACC and OpenMP regions for the device that a point runs on.

By itself, gcc compiles them for every offload compiler that is installed, and for an architecture so old
that a recent ptxas refuses it.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

from orchestrator.errors import PointError
from orchestrator.evidence.offload import lacks_device_code, ptx_modules, ptx_target
from orchestrator.model.builds import BuildSpec
from orchestrator.toolchains.base import Toolchain

_SWITCH = re.compile(r"-fopen(acc|mp)(?![\w-])")
_OTHER_COMPILERS = re.compile(r"-fopenmp-targets|--offload-arch")
_ARCHITECTURES = re.compile(r"-misa= option\):([\s\d_sm]+)")
_FIRST_VERSION = 12  # It has -foffload-options.
# The driver assembles the PTX, so whichever ptxas is on PATH need not approve of it.
_ALWAYS = ("-Wa,--no-verify", "-fcf-protection=none")


def may_offload(flags: str) -> bool:
    """Whether these flags turn on directives, and leave the choice of a GPU to gcc."""
    return bool(_SWITCH.search(flags)) and not _OTHER_COMPILERS.search(flags)


class Offloading:
    """What one toolchain's gcc needs, and can do, for offloaded regions."""

    def __init__(self, toolchain: Toolchain) -> None:
        self._toolchain = toolchain
        self._known: dict[str, list[int]] = {}

    def flags(self, spec: BuildSpec, language: str, has_fortran: bool) -> list[str]:
        """The flags that go before the user's, whose own then win."""
        given = [*self._toolchain.compiler(language), *spec.flags, *spec.link]
        if not may_offload(" ".join(given)) or self._toolchain.family(language) != "gnu":
            return []
        chooses_devices = any(re.match(r"-foffload=[^-]", flag) for flag in given)
        if spec.device_kind == "cpu" and not chooses_devices:
            return ["-foffload=disable"]
        if "-foffload=disable" in given or not (known := self._architectures(language)):
            return []
        wanted = int(re.sub(r"\D", "", spec.target) or 0)
        isa = [f"-misa=sm_{number}" for number in known if number <= wanted][-1:]
        options = " ".join([*isa, *_ALWAYS, *["-lgfortran"] * has_fortran, "-lm"])
        return [
            *([] if chooses_devices else ["-foffload=nvptx-none"]),
            f"-foffload-options=nvptx-none={options}",
        ]

    def built_target(self, spec: BuildSpec, language: str, image: bytes) -> str:
        """What a build's device code runs on. Raises PointError if its point cannot have that code."""
        if spec.device_kind == "cpu":
            return ""
        if lacks_device_code(image):
            package = f"apt install gcc-{self._major(language)}-offload-nvptx"
            is_disabled = any(flag.startswith("-foffload=disable") for flag in (*spec.flags, *spec.link))
            cause = (
                "its flags disable that"
                if is_disabled
                else f"no offload compiler was found. To get one: {package}"
            )
            raise PointError("skipped", f"its regions were not compiled for the GPU: {cause}")
        if not (modules := ptx_modules(image)):
            return ""
        made = ptx_target(modules).replace("sm_", "compute_")
        if spec.target.startswith("compute_") and spec.target != made:
            raise PointError(
                "skipped", f"this gcc and these flags give PTX for {made}, not for {spec.target}"
            )
        return spec.target or made

    def _major(self, language: str) -> str:
        return self._ask([*self._toolchain.compiler(language), "-dumpversion"]).partition(".")[0]

    def _architectures(self, language: str) -> Sequence[int]:
        """Those that the NVIDIA offload compiler writes PTX for, in order. Empty if there is none."""
        if language not in self._known:
            backend = self._ask(
                [*self._toolchain.compiler(language), "-print-prog-name=accel/nvptx-none/lto1"]
            )
            is_usable = backend.startswith("/") and int(self._major(language) or 0) >= _FIRST_VERSION
            listed = _ARCHITECTURES.findall(self._ask([backend, "--help=target"])) if is_usable else []
            self._known[language] = sorted(map(int, re.findall(r"\d+", " ".join(listed))))
        return self._known[language]

    def _ask(self, argv: Sequence[str]) -> str:
        with suppress(PointError):
            return self._toolchain.execute(argv, self._toolchain.supervisor.scratch).strip()
        return ""
