"""Reads all of a run, to say whether it is as it was committed."""

import json
from contextlib import suppress
from dataclasses import dataclass

from orchestrator.errors import DamagedRunError, RunError
from orchestrator.store.chunks import Chunks
from orchestrator.store.reader import open_checked
from orchestrator.store.runs import RunInfo


@dataclass(frozen=True)
class Integrity:
    """`state` is `intact`, `unverifiable`, `degraded`, `damaged` or `unreadable`, and `reason` says why."""

    state: str
    reason: str = ""

    @property
    def is_sound(self) -> bool:
        return self.state in ("intact", "unverifiable")


def verify(run: RunInfo) -> Integrity:
    try:
        chunks, _ = open_checked(run, whole=True)
        spoilt = _spoilt_copies(chunks)
    except RunError as error:
        return Integrity("damaged" if isinstance(error, DamagedRunError) else "unreadable", str(error))
    if spoilt:
        files = ", ".join(spoilt)
        return Integrity("degraded", f"Its rows are whole, but need consolidated metadata. Spoilt: {files}.")
    if not chunks.has_checksums:
        return Integrity("unverifiable", "It has no checksums. Its chunks decode and its values agree.")
    if not chunks.run.is_sealed:
        return Integrity("unverifiable", "Its rows are whole, but another program has rewritten zarr.json.")
    return Integrity("intact")


def _spoilt_copies(chunks: Chunks) -> list[str]:
    """The columns' own metadata files that are lost or hurt. A run writes them as it ends."""
    columns = [] if chunks.run.record.state == "running" else list(chunks.arrays)
    copies = chunks.read([f"{column}/zarr.json" for column in columns])
    return [
        f"{column}/zarr.json"
        for column, copy in zip(columns, copies, strict=True)
        if not _agrees(copy, chunks.arrays[column])
    ]


def _agrees(copy: bytes | None, metadata: dict[str, object]) -> bool:
    with suppress(ValueError, TypeError):
        # A program that consolidates the run again adds keys.
        return bool(json.loads(copy or b"").items() <= metadata.items())
    return False
