"""Makes each build once: from memory, from the cache, or with its toolchain."""

import os
import tempfile
import threading
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import orchestrator
from orchestrator.devices.cpu.cpus import cpu_identity
from orchestrator.digest import digest, digest_bytes
from orchestrator.errors import PointError
from orchestrator.model.builds import Build, BuildSpec
from orchestrator.model.kernel import Kernel
from orchestrator.model.workload import Workload
from orchestrator.processes.supervisor import Supervisor
from orchestrator.toolchains.base import BuildJob, Toolchain, make_toolchain
from orchestrator.toolchains.cache import BuildCache, cache_folder
from orchestrator.toolchains.macros import MacroCheck

_COMPILER_VARIABLES = (
    *("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX"),
    *("CCC_OVERRIDE_OPTIONS", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"),
)


class Builder:
    def __init__(self, workload: Workload, supervisor: Supervisor) -> None:
        self._workload, self._supervisor = workload, supervisor
        self.cache = BuildCache(cache_folder(workload.build_cache, supervisor.scratch / "cache"))
        self.versions: dict[str, str] = {}  # of the toolchains used so far
        self.pool = ThreadPoolExecutor(
            len(supervisor.cores), "build", os.sched_setaffinity, (0, supervisor.cores)
        )
        self._lock = threading.Lock()
        self._macros = MacroCheck()
        self._toolchains: dict[str, Toolchain] = {}
        self._builds: dict[BuildSpec, Future[Build]] = {}
        self._file_digests: dict[str, str | None] = {}

    def toolchain(self, name: str) -> Toolchain:
        with self._lock:
            if name not in self._toolchains:
                settings = self._workload.toolchains[name]
                self._toolchains[name] = make_toolchain(
                    name, settings, self._workload.measure, self._supervisor
                )
            return self._toolchains[name]

    def has(self, specs: Iterable[BuildSpec]) -> bool:
        return all(spec in self._builds and self._builds[spec].done() for spec in specs)

    def start(self, spec: BuildSpec) -> Future[Build]:
        """The result may be a PointError. A failure is remembered for this run only."""
        with self._lock:
            if spec not in self._builds:
                self._builds[spec] = self.pool.submit(self._obtain, spec)
            return self._builds[spec]

    def _obtain(self, spec: BuildSpec) -> Build:
        kernel, variant = self._workload.kernels[spec.kernel], self._workload.variant(spec)
        toolchain = self.toolchain(spec.toolchain)
        variables = [toolchain.environment.get(name) for name in _COMPILER_VARIABLES]
        if commands := variant.commands:
            from orchestrator.toolchains.programs import ProgramToolchain

            toolchain = ProgramToolchain(toolchain)
        identity = toolchain.identify(kernel, spec)
        self.versions[spec.toolchain] = identity.version
        asked = [
            spec,
            variant.source,
            variant.kind,
            commands and (commands.build, commands.clean),
            toolchain.settings.env,
        ]
        identity_key = digest(
            asked, identity.fingerprint, variables, cpu_identity(), self._workload.measure.evidence
        )
        # A new file could hide a header that an earlier build read.
        recipe = digest(identity_key, sorted(kernel.sources.files), orchestrator.__version__)
        cached = self.cache.find(recipe, lambda name: self._digest_of(kernel, name))
        try:
            return cached or self._compile(toolchain, spec, identity.version, identity_key, recipe)
        except OSError as error:
            self._supervisor.raise_if_closed()
            raise PointError("build_failed", f"{error.filename or 'the build'}: {error.strerror}") from None

    def _compile(
        self, toolchain: Toolchain, spec: BuildSpec, version: str, identity_key: str, recipe: str
    ) -> Build:
        kernel = self._workload.kernels[spec.kernel]
        with (
            tempfile.TemporaryDirectory(dir=self._supervisor.scratch) as private,
            self.cache.staging() as output,
        ):
            folder = kernel.sources.write_copy(Path(private))
            compiled = self._macros.compile(toolchain, BuildJob(spec, kernel, folder, output))
            paths = (os.path.normpath(folder / name) for name in compiled.dependencies)
            names = (os.path.relpath(path, folder) if path.startswith(private) else path for path in paths)
            read = {name: found for name in names if (found := self._digest_of(kernel, name))}
            build = Build(
                key=digest(identity_key, read, compiled.command),
                folder=str(output),
                image=compiled.image,
                image_digest=digest_bytes((output / compiled.image).read_bytes()),
                compiler=version,
                command=compiled.command,
                log=compiled.log,
                code_hash=compiled.code_hash,
                dependencies=read,
                evidence=compiled.evidence,
                details=compiled.details,
            )
            return self.cache.add(recipe, build)

    def _digest_of(self, kernel: Kernel, name: str) -> str | None:
        """None for a file that is not there, such as one that the build itself made."""
        if not name.startswith("/"):
            return kernel.sources.files[name].digest if name in kernel.sources.files else None
        if name not in self._file_digests:
            self._file_digests[name] = digest_bytes(Path(name).read_bytes()) if Path(name).is_file() else None
        return self._file_digests[name]
