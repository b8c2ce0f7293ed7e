"""`list`: who ran what, from the runs' metadata alone."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any

from analysis.commands.arguments import add_json_argument, add_owner_arguments, add_store_argument
from analysis.output import print_json, print_table, say
from analysis.runs import Owner, StorePath, full_name, is_readable, order_of, readable_sweeps, require_sweep
from orchestrator.statistics.formatting import counted
from orchestrator.store.location import locate
from orchestrator.store.runs import RunInfo, read_run
from orchestrator.store.schema import FAILED

_READERS = 8  # Hides the latency of S3 and NFS.
_HEADERS = ("run", "started (UTC)", "user", "tag", "state", "points", "ok", "failed", "skipped")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_store_argument(parser)
    parser.add_argument("sweep", metavar="SWEEP", nargs="?", help="only this sweep's runs")
    add_owner_arguments(parser)
    add_json_argument(parser)


def run(args: argparse.Namespace) -> int:
    sweeps = [require_sweep(args.store, args.sweep)] if args.sweep else readable_sweeps(args.store)
    entries = _entries(args.store, sweeps, Owner(args.user, args.tag))
    if args.json:
        print_json({"runs": entries})
        return 0
    print_table(_HEADERS, map(_cells, entries), right=_HEADERS[-4:])
    for entry in entries:
        if "problem" in entry:
            say(entry["problem"])
    say(f"{counted(len(entries), 'run')} in {locate(args.store).url}")
    return 0


def _entries(store: StorePath, sweeps: list[str], owner: Owner) -> list[dict[str, Any]]:
    location = locate(store)

    def read(sweep: str, name: str) -> dict[str, Any] | None:
        found = read_run(location, sweep, name)
        return _entry(found) if found and owner.owns(found) else None

    with ThreadPoolExecutor(_READERS) as pool:
        reads = [pool.submit(read, sweep, name) for sweep in sweeps for name in order_of(store, sweep).names]
    return [entry for future in reads if (entry := future.result())]


def _entry(found: RunInfo) -> dict[str, Any]:
    entry = {"run": full_name(found), "sweep": found.sweep}
    if found.problem:
        return {**entry, "state": found.state, "problem": str(found.problem)}
    if not is_readable(found):
        problem = f"{entry['run']} has format version {found.record.format_version}: upgrade to read it."
        return {**entry, "state": "newer format", "problem": problem}
    stored = {
        name: getattr(found.record, name) for name in ("user", "tag", "started_at", "planned", "counts")
    }
    return {**entry, **stored, "state": found.state, "points": sum(found.record.counts.values())}


def _cells(entry: dict[str, Any]) -> list[str]:
    if "problem" in entry:
        return [entry["run"], "", "", "", entry["state"], "", "", "", ""]
    counts = entry["counts"]
    totals = (counts.get("ok", 0), sum(counts.get(status, 0) for status in FAILED), counts.get("skipped", 0))
    return [
        entry["run"],
        f"{datetime.fromisoformat(entry['started_at']):%Y-%m-%d %H:%M}",
        entry["user"],
        entry["tag"],
        entry["state"],
        f"{entry['points']}/{entry['planned']}" if entry["planned"] else str(entry["points"]),
        *(str(total or "") for total in totals),
    ]
