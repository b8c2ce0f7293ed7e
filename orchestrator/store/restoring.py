"""Finds the chunks of a live run that are no longer as its writer left them."""

from collections.abc import Iterator, Sequence

from orchestrator.errors import DamagedRunError
from orchestrator.store.checksums import Checksum
from orchestrator.store.columns import Column
from orchestrator.store.location import FILES_AT_ONCE, Location


def read_back(location: Location, folder: str, key: str, checksum: Checksum) -> bytes | None:
    """A chunk that was written. Raises DamagedRunError if it has changed."""
    chunk = location.read(f"{folder}/{key}")
    if flaw := checksum.flaw(chunk):
        raise _loss(location, folder, key, flaw)
    return chunk


def mark_lost_chunks(location: Location, folder: str, columns: Sequence[Column]) -> int:
    """Has them written again, and counts them. Raises DamagedRunError for one that is no longer in memory."""
    count = 0
    for column, key, flaw in _flawed(location, folder, columns):
        if not column.write_again(key):
            raise _loss(location, folder, key, flaw)
        count += 1
    return count


def _flawed(location: Location, folder: str, columns: Sequence[Column]) -> Iterator[tuple[Column, str, str]]:
    listed = [(column, key) for column in columns for key in column.checksums]
    for start in range(0, len(listed), FILES_AT_ONCE):
        some = listed[start : start + FILES_AT_ONCE]
        chunks = location.read_all([f"{folder}/{key}" for _, key in some])
        for (column, key), chunk in zip(some, chunks, strict=True):
            if flaw := column.checksums[key].flaw(chunk):
                yield column, key, flaw


def _loss(location: Location, folder: str, key: str, flaw: str) -> DamagedRunError:
    return DamagedRunError(
        f"{location.url}/{folder} was damaged while it ran: {key} {flaw}. The same command measures it again."
    )
