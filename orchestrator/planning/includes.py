"""Hydra's loader, made to check each file that it opens, those of defaults lists too."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import CachingConfigRepository, IConfigRepository
from hydra._internal.defaults_list import create_defaults_list
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import ConfigCompositionException
from hydra.plugins.config_source import ConfigResult
from omegaconf import DictConfig

from orchestrator import bundled
from orchestrator.errors import ConfigError
from orchestrator.planning.yaml_files import Extent, not_utf8, read_yaml
from orchestrator.planning.yaml_traps import refuse_misread_yaml

MAX_INCLUDES = 100
_LOADS_PER_INCLUDE = 2  # For a file's package, and for its own defaults list.


class CheckingLoader(ConfigLoaderImpl):
    def compose(self, primary: str, selections: list[str]) -> tuple[DictConfig, Mapping[str, Any]]:
        """The config, and the option that was chosen for each group."""
        overrides = OverridesParser.create().parse_overrides(selections)
        files = _CheckedFiles(self.repository)
        self._process_config_searchpath(primary, overrides, files)
        try:
            found = create_defaults_list(files, primary, overrides, prepend_hydra=False, skip_missing=False)
        except ConfigCompositionException:
            # Hydra's own groups would double the time, and are needed only if a defaults list overrides one.
            files.loads = 0
            found = create_defaults_list(files, primary, overrides, prepend_hydra=True, skip_missing=False)
        _refuse_excess(files.extents.get(default.config_path or "", Extent()) for default in found.defaults)
        files.loads = 0
        config = self._compose_config_from_defaults_list(found.defaults, files)
        self._apply_overrides_to_config(found.config_overrides, config)
        return config, found.overrides.known_choices


class _CheckedFiles(CachingConfigRepository):
    def __init__(self, delegate: IConfigRepository) -> None:
        super().__init__(delegate)
        self.extents: dict[str, Extent] = {}  # of the user's files, by Hydra's name for them
        self.loads = 0

    def load_config(self, config_path: str) -> ConfigResult | None:
        if path := self._users_file(config_path):
            self.loads += 1
            if self.loads > MAX_INCLUDES * _LOADS_PER_INCLUDE:
                raise ConfigError(
                    f"{path}: `defaults` lists include more than the limit of {MAX_INCLUDES} files, "
                    "or include each other in a circle"
                )
            if config_path not in self.extents:
                self.extents[config_path] = _checked(path)
                _refuse_excess(self.extents.values())
        return super().load_config(config_path)

    def _users_file(self, config_path: str) -> Path | None:
        name = f"{config_path.removesuffix('.yaml')}.yaml"
        folders = (Path(source.path) for source in self.get_sources() if source.scheme() == "file")
        folder = next((folder for folder in folders if (folder / name).is_file()), bundled.CONF)
        return None if folder == bundled.CONF else folder / name


def _refuse_excess(extents: Iterable[Extent]) -> None:
    if excess := sum(extents, Extent()).excess():
        raise ConfigError(f"The config's files, with those in their `defaults` lists, have {excess}")


def _checked(path: Path) -> Extent:
    content, extent = read_yaml(path)
    try:
        refuse_misread_yaml(path, content.decode())
    except UnicodeDecodeError as error:  # YAML allows UTF-16, but Hydra does not.
        raise ConfigError(not_utf8(path, content, error.start)) from None
    return extent
