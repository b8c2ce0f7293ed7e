"""What observers add to a row. Each field is a column.

Every run has the columns of the observations in this file, and analysis knows them by name. An observer
that declares an observation elsewhere gets its columns in the runs that it takes part in.
"""

from collections.abc import Sequence
from math import nan

from msgspec import Struct


class Observation(Struct, frozen=True, kw_only=True):
    """A field that is a sequence belongs to the table that its name begins with, as `span_end` to `span`."""


class Energy(Observation, frozen=True, kw_only=True):
    """Joules per call, for the whole card."""

    energy: float = nan


class Counters(Observation, frozen=True, kw_only=True):
    """The processor's own counts, per call."""

    cycles: float = nan
    instructions: float = nan
    cache_misses: float = nan


class ThreadShares(Observation, frozen=True, kw_only=True):
    """Where the threads' time went, and the timeline of one call."""

    work_share: float = nan
    startup_share: float = nan
    imbalance_share: float = nan
    serial_share: float = nan
    late_wait_share: float = nan
    span_thread: Sequence[int] = ()
    span_start: Sequence[float] = ()
    span_end: Sequence[float] = ()
    span_kind: Sequence[str] = ()


class RankShares(Observation, frozen=True, kw_only=True):
    """Where the time of an MPI program's ranks went. The first three sum to 1."""

    compute_share: float = nan
    communication_share: float = nan
    wait_share: float = nan
    collective_share: float = nan  # the part of `communication_share` in collectives
    busiest_rank: float = nan
    busiest_rank_share: float = nan  # of its own time, that it computed
    launch_share: float = nan  # of the point's time, outside the three: until MPI_Init, and from MPI_Finalize
    queued_share: float = nan  # of the pass, that ranks had no core. It is hidden in the three.
    rank_pass_ratio: float = nan  # the time in the pass that found these, over the point's


class StoredProfile(Observation, frozen=True, kw_only=True):
    """One `Profile`, or none. As a table of its own, it stays out of every listing and export of points."""

    profile_json: Sequence[str] = ()


TRANSFER_NAMES = {"copy": "(memcpy)", "fill": "(memset)"}  # in `launched_name`


class Launches(Observation, frozen=True, kw_only=True):
    """The host's seconds for one call of a Python function on a GPU, and its kernels and transfers."""

    launch_time: float = nan
    launched_name: Sequence[str] = ()
    launched_calls: Sequence[int] = ()
    launched_time: Sequence[float] = ()  # of all those calls
    launched_registers: Sequence[int] = ()
    launched_shared_bytes: Sequence[int] = ()
    launched_local_bytes: Sequence[int] = ()


STANDARD_OBSERVATIONS = (Energy, Counters, ThreadShares, RankShares, StoredProfile, Launches)
