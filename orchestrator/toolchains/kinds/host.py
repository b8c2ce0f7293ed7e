"""C, C++ and Fortran into a shared library, with any compiler that takes gcc's arguments."""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from orchestrator.errors import PointError
from orchestrator.evidence.code_hash import code_hash
from orchestrator.planning.calls import BuildSpec
from orchestrator.planning.kernel import Kernel
from orchestrator.planning.manifest import language_of
from orchestrator.toolchains.base import BuildJob, Compiled, Identity, Toolchain
from orchestrator.toolchains.dependencies import read_depfile, split_link_trace
from orchestrator.toolchains.entries import require_entry

_LIBRARY = "kernel.so"
_FAMILIES = {"intel": r"Intel\(R\)", "clang": "clang", "gnu": "Free Software Foundation"}
_RUNTIMES = {"cpp": "-lstdc++", "fortran": "-lgfortran"}


class Kind(Toolchain):
    def identify(self, kernel: Kernel, spec: BuildSpec) -> Identity:
        languages = sorted(kernel.manifest.variants[spec.variant].languages)
        compilers = [self.identify_compiler(language) for language in languages]
        return Identity("; ".join(c.version for c in compilers), [c.fingerprint for c in compilers])

    def family(self, language: str) -> str:
        report = str(self.identify_compiler(language).fingerprint[1])
        return next((name for name, mark in _FAMILIES.items() if re.search(mark, report)), "other")

    def compile(self, job: BuildJob) -> Compiled:
        steps = self._steps(job, ".build", ())
        (job.folder / ".build").mkdir()
        linked, log = split_link_trace("".join(self.execute(step, job.folder) for step in steps))
        if not (job.folder / ".build" / _LIBRARY).is_file():
            raise PointError("build_failed", f"these flags make no library: {shlex.join(steps[-1])}")
        image = Path(shutil.move(job.folder / ".build" / _LIBRARY, job.output)).read_bytes()
        if not image.startswith(b"\x7fELF"):
            raise PointError("build_failed", f"these flags make no library: {shlex.join(steps[-1])}")
        require_entry(image, job.spec.entries[0])
        included = [name for path in (job.folder / ".build").glob("*.d") for name in read_depfile(path)]
        return Compiled(
            _LIBRARY,
            " && ".join(map(shlex.join, steps)),
            log,
            code_hash(image),
            [*job.variant.source, *included, *linked],
            self._evidence(job, image) if self.measure.evidence else {},
            {"library_path": _keep_libraries(job, linked)},
        )

    def _steps(self, job: BuildJob, into: str, extra: Sequence[str]) -> list[list[str]]:
        sources, flags = job.variant.source, [*job.spec.flags, *extra]
        main = _main_language(job)
        # -Bsymbolic: a function of the kernel's own must not lose to a namesake in libc.
        link = ["-shared", "-Wl,-Bsymbolic,-t", "-o", f"{into}/{_LIBRARY}", *job.spec.link, "-lm"]
        link += [_RUNTIMES[other] for other in sorted(job.variant.languages - {main}) if other in _RUNTIMES]
        steps = [
            self._compile_step(source, flags, f"{into}/{index}.d") for index, source in enumerate(sources)
        ]
        if len(steps) == 1:
            return [steps[0] + link]
        objects = [f"{into}/{index}.o" for index in range(len(sources))]
        steps = [[*step, "-c", "-o", target] for step, target in zip(steps, objects, strict=True)]
        return [*steps, [*self.compiler(main), "-fPIC", *flags, *objects, *link]]

    def _compile_step(self, source: str, flags: Sequence[str], depfile: str) -> list[str]:
        language = str(language_of(source))
        family = self.family(language)
        # Alone, -fPIC stops calls between the kernel's functions being inlined as they are in a program.
        loading = ["-fPIC", *(["-fno-semantic-interposition"] if family in ("gnu", "clang") else [])]
        if language == "fortran":
            loading.append("-cpp")
        listing = ["-MD", "-MF", depfile] if family != "other" else []
        return [*self.compiler(language), *loading, *flags, *listing, source]

    def _evidence(self, job: BuildJob, image: bytes) -> dict[str, object]:
        from orchestrator.evidence.host import host_evidence

        def rebuild(extra: Sequence[str]) -> bytes | None:
            into = Path(tempfile.mkdtemp(prefix="rebuild", dir=job.folder))
            try:
                for step in self._steps(job, into.name, extra):
                    self.execute(step, job.folder)
                return (into / _LIBRARY).read_bytes()
            except (PointError, OSError):
                return None

        return host_evidence(image, self.family(_main_language(job)), job.folder, rebuild)


def _main_language(job: BuildJob) -> str:
    """The one whose compiler links."""
    return next(language for language in ("cpp", "fortran", "c") if language in job.variant.languages)


def _keep_libraries(job: BuildJob, linked: Sequence[str]) -> list[str]:
    """Folders from which the shared libraries that were linked must also be loaded."""
    words = [*job.spec.flags, *job.spec.link]
    named = {
        os.path.normpath(w[2:] or after)
        for w, after in zip(words, [*words[1:], ""], strict=True)
        if w[:2] == "-L"
    }
    folders = []
    for library in (Path(os.path.normpath(name)) for name in linked if ".so" in Path(name).suffixes):
        if not library.is_absolute():
            for version in (job.folder / library.parent).glob(f"{library.name}*"):
                shutil.copy(version, job.output)
            folders.append(".")
        elif str(library.parent) in named or str(library) in words:
            folders.append(str(library.parent))
    return list(dict.fromkeys(folders))
