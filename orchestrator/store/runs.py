"""Finding runs and their state, from metadata alone."""

import getpass
import hashlib
import json
import os
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.errors import StoreError
from orchestrator.model.runs import RunAttributes
from orchestrator.store.location import Location
from orchestrator.store.schema import FORMAT_VERSION

HEARTBEAT_SECONDS = 30
_DEAD_AFTER_SECONDS = 5 * HEARTBEAT_SECONDS
_IN_EVERY_FORMAT = ("format_version", "product_version", "user", "tag")


@dataclass(frozen=True)
class RunInfo:
    """A run, as its last commit describes it. `attributes` are plain data; `record` has them typed."""

    store: str
    sweep: str
    name: str
    attributes: Mapping[str, Any]

    @property
    def url(self) -> str:
        return f"{self.store}/{self.sweep}/{self.name}"

    @cached_property
    def record(self) -> RunAttributes:
        try:
            return RunAttributes.read(self.attributes)
        except msgspec.ValidationError as error:
            lasting = RunAttributes.read({k: v for k, v in self.attributes.items() if k in _IN_EVERY_FORMAT})
            if lasting.format_version > FORMAT_VERSION:
                return lasting
            raise StoreError(f"The attributes of {self.url} are damaged: {error}") from None

    @property
    def state(self) -> str:
        """`live`, `finished`, `interrupted`, `failed`, or `dead` if its driver vanished."""
        if self.record.state != "running":
            return self.record.state
        driver = self.record.driver
        if driver.space == process_space() and not Path(f"/proc/{driver.pid}").exists():
            return "dead"
        silence = datetime.now(UTC) - datetime.fromisoformat(self.record.updated_at)
        return "live" if silence.total_seconds() < _DEAD_AFTER_SECONDS else "dead"

    def check_format(self) -> None:
        if self.record.format_version > FORMAT_VERSION:
            raise StoreError(
                f"{self.url} has format version {self.record.format_version}, written by kernel-orchestrator "
                f"{self.record.product_version}. This release reads format versions up to "
                f"{FORMAT_VERSION}: upgrade it."
            )


@dataclass(frozen=True)
class _Group:
    attributes: dict[str, Any]


def current_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's uid can lack a name.
        return str(os.getuid())


@cache
def process_space() -> str:
    """A name shared by the processes that see each other's pids. Unique where that cannot be known."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot}:{Path('/proc/self/ns/pid').readlink()}:{os.getuid()}"
    except OSError:
        return secrets.token_hex(8)


def _owner_mark(user: str, tag: str) -> str:
    return hashlib.sha256(json.dumps([user, tag]).encode()).hexdigest()[:6]


def new_run_name(started: datetime, user: str, tag: str) -> str:
    """A name that sorts by start time. The owner's mark lets a resume pass over others' runs unopened."""
    return f"{started:%Y%m%dT%H%M%S.%f}-{_owner_mark(user, tag)}{secrets.token_hex(2)}"


def read_run(location: Location, sweep: str, name: str) -> RunInfo | None:
    """Reads a run's attributes. None for a folder that is not a run, or has had no commit yet."""
    metadata = location.read(f"{sweep}/{name}/zarr.json")
    if metadata is None:
        return None
    try:
        attributes = msgspec.json.decode(_valid_unicode(metadata), type=_Group).attributes
    except (msgspec.DecodeError, ValueError):
        return None
    return RunInfo(location.url, sweep, name, attributes) if "format_version" in attributes else None


def _valid_unicode(metadata: bytes) -> bytes:
    """Format 1 stored each byte of an argument that was not UTF-8 as half a surrogate pair."""
    if b"\\udc" not in metadata:
        return metadata
    return json.dumps(json.loads(metadata), ensure_ascii=False).encode(errors="replace")


def list_sweeps(location: Location) -> list[str]:
    return location.folders("")


def newest_runs(location: Location, sweep: str) -> Iterator[RunInfo]:
    """A sweep's runs, newest first, each read only when it is asked for."""
    return filter(None, (read_run(location, sweep, name) for name in reversed(location.folders(sweep))))


def newest_own_runs(location: Location, sweep: str, tag: str) -> Iterator[RunInfo]:
    user = current_user()
    mark = f"-{_owner_mark(user, tag)}"
    for name in reversed(location.folders(sweep)):
        run = read_run(location, sweep, name) if mark in name else None
        if run and (run.record.user, run.record.tag) == (user, tag.encode(errors="replace").decode()):
            yield run
