"""Which names a variant's manifest entries use, and so which axes can affect it."""

from collections.abc import Iterable

from orchestrator.errors import ConfigError
from orchestrator.model.expressions import expression, placeholder_names
from orchestrator.model.kernel import Kernel


def names_used(kernel: Kernel, variant_name: str) -> set[str]:
    manifest = kernel.manifest
    variant = manifest.variants[variant_name]
    args = [] if variant.run else [*manifest.args.values(), *variant.scratch.values()]
    expressions: list[str | None] = [t for arg in args for t in (*arg.shape, arg.value, arg.fill, arg.pitch)]
    for launch in variant.all_launches:
        expressions += [*launch.grid, *launch.block, launch.shared_bytes]
    for work in (manifest, variant, *variant.timings.values()):
        expressions += [work.flops, work.bytes, work.items.count if work.items else None]
    texts = [arg.dtype for arg in args] + [launch.entry for launch in variant.launches]
    texts += [variant.entry or "", *variant.program_texts(), *_flat(variant.flags), *_flat(variant.link)]
    try:
        used = {name for text in filter(None, expressions) for name in expression(text).names}
        used |= {name for text in texts for name in placeholder_names(text)}
    except ConfigError as error:
        raise ConfigError(f"{kernel.manifest_path}: {error}") from None
    for init in filter(None, (arg.init for arg in args)):
        used |= set(kernel.function_parameters[init] or manifest.params)
    return used


def problem_axes(kernels: Iterable[Kernel], *, scalars: bool = True) -> set[str]:
    """The axes that say what is computed, rather than how: the size, and the params of the args and the work.

    A scalar can be a count of steps or a tile's size. It counts unless `scalars` is false, as for a search.
    """
    names: set[str] = set()
    for kernel in kernels:
        manifest, args = kernel.manifest, kernel.manifest.args.values()
        texts = [text for arg in args for text in (*arg.shape, arg.fill, arg.value if scalars else None)]
        texts += [manifest.flops, manifest.items.count if manifest.items else None]
        names.update(name for text in filter(None, texts) for name in expression(text).names)
        names.update(name for arg in args for name in placeholder_names(arg.dtype))
        names.update(*(kernel.function_parameters[arg.init] or () for arg in args if arg.init))
    return {"size", *(f"param_{name}" for name in names)}


def _flat(sets: Iterable[str] | dict[str, tuple[str, ...]]) -> list[str]:
    return [text for texts in sets.values() for text in texts] if isinstance(sets, dict) else list(sets)
