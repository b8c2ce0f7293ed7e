"""`log`: what a run told its user, and the tracebacks of kernel-orchestrator's own faults."""

import argparse

from analysis.commands.arguments import add_json_argument, add_owner_arguments, add_store_argument
from analysis.output import print_json, say
from analysis.runs import Owner, describe, find_run, full_name, newer_unfinished_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_store_argument(parser)
    parser.add_argument("sweep", metavar="SWEEP", help="name/run, or a name: its newest run, finished or not")
    add_owner_arguments(parser)
    add_json_argument(parser)


def run(args: argparse.Namespace) -> int:
    owner = Owner(args.user, args.tag)
    found = find_run(args.store, args.sweep, owner)
    if "/" not in args.sweep.strip("/"):
        found = newer_unfinished_run(found, owner) or found
    if args.json:
        print_json({"run": full_name(found), "log": found.record.log})
        return 0
    say(f"Run {describe(found)}")
    for entry in found.record.log:
        say(f"{entry.at}  {entry.text}")
    if not found.record.log:
        say("Its log is empty.")
    return 0
