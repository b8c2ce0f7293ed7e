"""What could not be collected becomes a note."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def noting(notes: list[str], what: str) -> Iterator[None]:
    """Evidence is a by-product: no binary, however odd, may cost its point the measurement."""
    try:
        yield
    except Exception as error:
        notes.append(f"{what} could not be collected: {type(error).__name__}: {error}"[:300])
