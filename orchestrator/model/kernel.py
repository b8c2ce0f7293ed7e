"""A kernel: its manifest and files, checked against each other."""

import ast
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from orchestrator import bundled
from orchestrator.digest import digest
from orchestrator.errors import ConfigError, suggest
from orchestrator.model.manifest import Manifest, VariantSpec, language_of, load_manifest
from orchestrator.model.sources import Sources, read_sources
from orchestrator.model.validation import BadValueError, require

_READS_FILES = re.compile(rb"__file__|\b(open|load|read|glob|fromfile|memmap|genfromtxt|\w+read)\w*\(")
_NOT_CONTENT = re.compile(
    r"(^|/)(kernel\.yaml|(sweep|measure|cluster|submit|search|toolchain|experiment)/[^/]+\.yaml"
    r"|report\.html|nohup\.out|slurm-\d+\.out|\.[^/]+\.swp)$"
)


@dataclass(frozen=True)
class Kernel:
    name: str
    manifest_path: str
    manifest: Manifest
    sources: Sources

    @cached_property
    def function_parameters(self) -> Mapping[str, tuple[str, ...] | None]:
        """For each `file.py:function`, its parameters; None where they cannot be read off."""
        return {function: self._parameters(key, function) for key, function in _functions(self.manifest)}

    @cached_property
    def content_files(self) -> list[str]:
        """The files that a build or a program might read: all but our config, reports and logs."""
        return [name for name in self.sources.files if not _NOT_CONTENT.search(name)]

    @property
    def roots(self) -> list[Path]:
        """The user's folders from which the files came."""
        return [(Path(self.manifest_path).parent / root).resolve() for root in _roots(self.manifest)]

    def python_digest(self, names: Sequence[str]) -> str:
        """Covers these files and every file that they name. If they read files, it covers all data too."""
        if (key := tuple(names)) not in self._python_digests:
            files, covered = self.sources.files, dict[str, str]()
            unread = [os.path.normpath(name) for name in names]
            while unread:
                name = unread.pop()
                if name not in covered:
                    covered[name] = files[name].digest
                    code = files[name].content if name.endswith(".py") else b""
                    unread += [other for other in files if _mention(other) in code]
                    unread += filter(_is_data, self.content_files if _READS_FILES.search(code) else ())
            self._python_digests[key] = digest(covered)
        return self._python_digests[key]

    @cached_property
    def _python_digests(self) -> dict[tuple[str, ...], str]:
        return {}

    def _parameters(self, key: str, function: str) -> tuple[str, ...] | None:
        file, _, name = function.rpartition(":")
        require(file.endswith(".py"), key, f"'{function}' is not of the form file.py:function")
        self.require_file(key, file)
        try:
            tree = ast.parse(self.sources.files[os.path.normpath(file)].content, file)
        except SyntaxError as error:
            raise BadValueError((key,), f"{file}, line {error.lineno}: {error.msg}") from None
        defined = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
        if name in defined:
            signature = defined[name].args
            return None if signature.kwarg else tuple(a.arg for a in (*signature.args, *signature.kwonlyargs))
        bound = {getattr(n, a, None) for n in ast.walk(tree) for a in ("id", "name", "asname")}
        require(bound & {name, "*"}, key, f"{file} has no function '{name}'. {suggest(name, defined)}")
        return None

    def require_file(self, key: str, name: str) -> None:
        if os.path.normpath(name) not in self.sources.files:
            require(False, key, f"there is no file '{name}'. {suggest(name, list(self.sources.files)[:30])}")


def _is_data(name: str) -> bool:
    return not language_of(name) and Path(name).suffix not in (".h", ".hpp", ".cuh", ".md")


def _mention(name: str) -> bytes:
    """How Python code would refer to this file."""
    path = Path(name)
    module = path.parent.name if path.stem == "__init__" else path.stem
    return os.fsencode(module if path.suffix == ".py" else path.name)


def _functions(manifest: Manifest) -> Iterator[tuple[str, str]]:
    """The key and text of every Python function that a manifest names."""
    found = {"reference": manifest.reference} | {
        f"args.{n}.init": arg.init for n, arg in manifest.args.items()
    }
    for name, variant in manifest.variants.items():
        found[f"variants.{name}.reference"] = variant.reference
        found |= {f"variants.{name}.scratch.{n}.init": arg.init for n, arg in variant.scratch.items()}
        if variant.kind == "python" and "{" not in str(variant.entry):
            found[f"variants.{name}.entry"] = f"{variant.source[0]}:{variant.entry}"
    return ((key, function) for key, function in found.items() if function)


def find_kernel(name: str) -> Path:
    """A bare name is a folder here if there is one, else a bundled kernel."""
    folder = Path(name).expanduser()
    folder = folder.parent if folder.name == "kernel.yaml" else folder
    for candidate in (folder, *([bundled.KERNELS / name] if "/" not in name else [])):
        if (candidate / "kernel.yaml").is_file():
            return candidate.resolve()
    if folder.is_dir():
        raise BadValueError(("sweep", "kernel"), f"the folder {folder.resolve()} has no kernel.yaml")
    nearby = [f"./{os.path.relpath(path.parent)}" for path in folder.parent.glob("*/kernel.yaml")]
    hint = suggest(name, [*bundled.kernel_names(), *nearby])
    raise BadValueError(
        ("sweep", "kernel"), f"there is no kernel '{name}' in {Path.cwd()} or bundled. {hint}"
    )


def load_kernel(folder: Path) -> Kernel:
    path = folder / "kernel.yaml"
    manifest = load_manifest(path)
    variants = manifest.variants.values()
    roots = _roots(manifest)
    named = [source for variant in variants for source in variant.source]
    named += [function.rpartition(":")[0] for _, function in _functions(manifest)]
    try:
        for root in roots:
            require((folder / root).is_dir(), "root", f"there is no folder {folder / root}")
        sources = read_sources(folder, roots, named)
        kernel = Kernel(folder.name, str(path), _with_nvcc_for_cuda_programs(manifest, sources), sources)
        _check_params(manifest)
        for name, variant in manifest.variants.items():
            _check_variant(kernel, f"variants.{name}", variant)
        kernel.function_parameters  # noqa: B018 - reading them checks them
    except BadValueError as error:
        raise ConfigError(f"{path}: {error}") from None
    return kernel


def _roots(manifest: Manifest) -> list[str]:
    return sorted(
        filter(None, {".", manifest.root, *(variant.root for variant in manifest.variants.values())})
    )


def _with_nvcc_for_cuda_programs(manifest: Manifest, sources: Sources) -> Manifest:
    if not any(name.endswith(".cu") for name in sources.files):
        return manifest
    variants = {
        name: replace(v, toolchain=("nvcc",)) if v.build and v.device == ("gpu",) and not v.toolchain else v
        for name, v in manifest.variants.items()
    }
    return replace(manifest, variants=variants)


def _check_params(manifest: Manifest) -> None:
    for name in manifest.params:
        spec = manifest.param(name)
        for variant in (*spec.variants, *(spec.default if isinstance(spec.default, Mapping) else ())):
            problem = f"there is no variant '{variant}'. {suggest(variant, manifest.variants)}"
            require(variant in manifest.variants, f"params.{name}", problem)


def _check_variant(kernel: Kernel, key: str, variant: VariantSpec) -> None:
    for source in variant.source:
        require(not source.startswith("/"), f"{key}.source", "give a path from the kernel's folder")
        kernel.require_file(f"{key}.source", source)
    folder = Path(kernel.manifest_path).parent
    for word in (*variant.clean, *variant.build, *(variant.run[:1] if variant.build else ())):
        problem = (
            f"'{word}' would use your folder, not the private copy. Give a path from the kernel's folder"
        )
        require(f"{folder}/" not in f"{word}/", key, problem)
    known = [*kernel.manifest.args, *variant.scratch]
    require(len(known) == len(set(known)), f"{key}.scratch", "a name here is also in args")
    for name in (*variant.args, *(name for launch in variant.launches for name in launch.args)):
        require(name in known, f"{key}.args", f"there is no arg '{name}'. {suggest(name, known)}")
    has_output = any(arg.intent in ("out", "inout") for arg in kernel.manifest.args.values())
    if variant.reference or kernel.manifest.reference:
        require(has_output or variant.run, "args", "a reference needs an arg with intent out or inout")
