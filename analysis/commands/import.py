"""`import`: times that were measured elsewhere become a new run."""

import argparse
from pathlib import Path

import msgspec

from analysis.commands.arguments import add_json_argument, add_store_argument
from analysis.exchange.cells import SECONDS_PER
from analysis.exchange.csv_import import CsvOptions, read_csv
from analysis.exchange.google_benchmark import read_report
from analysis.exchange.imported_file import ImportedFile, open_imported_file
from analysis.exchange.kernel_tuner import read_cache
from analysis.exchange.records import Imported
from analysis.exchange.storing import store_records
from analysis.output import print_json, say, tally, warn
from orchestrator.errors import ConfigError
from orchestrator.model.secrets import Secrets
from orchestrator.statistics.formatting import counted
from orchestrator.store.location import locate
from orchestrator.store.schema import composed_name, is_sweep_name
from orchestrator.store.writer import RunWriter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_store_argument(parser)
    parser.add_argument("sweep", metavar="SWEEP", type=composed_name, help="the sweep that gets the new run")
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--tag", default="", help="the new run's tag")
    add_json_argument(parser)
    table = parser.add_argument_group("CSV")
    text = "read this column as the store's NAME, such as size=N"
    table.add_argument(
        "--column", metavar="NAME=HEADER", type=_renaming, action="append", default=[], help=text
    )
    table.add_argument(
        "--ignore", metavar="HEADER", action="append", default=[], help="leave this column out"
    )
    table.add_argument(
        "--unit", choices=SECONDS_PER, help="of the times, if the file names none (default: s)"
    )
    table.add_argument(
        "--decimal", choices=".,", metavar="MARK", help="the decimal mark, if the file leaves doubt"
    )


def run(args: argparse.Namespace) -> int:
    if not is_sweep_name(args.sweep):
        raise ConfigError(f"'{args.sweep}' cannot name a sweep: use letters, digits, `_`, `-` and `.`")
    imported = _read(args)
    at_most = {"planned": len(imported)}
    writer = RunWriter(locate(args.store), args.sweep, imported.extra_axes(), args.tag, at_most)
    writer.secrets = Secrets.of({})
    writer.record.imported_from = args.file.name
    store_records(writer, imported)
    for note in imported.notes:
        (warn if args.json else say)(note)
    name, counts = f"{args.sweep}/{writer.name}", writer.record.counts
    if args.json:
        print_json({"run": name, "counts": counts, "notes": imported.notes})
    else:
        rows, points = counted(len(imported), "row"), counted(sum(counts.values()), "point")
        say(f"Imported {rows} as {points} ({tally(counts)}): run {name}")
    return 0


def _renaming(text: str) -> tuple[str, str]:
    name, equals, header = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=HEADER")
    return header, name.strip()


def _read(args: argparse.Namespace) -> Imported:
    path = args.file
    try:
        with open_imported_file(path) as source:
            imported = _parsed(source, args)
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror or error}") from error
    except UnicodeError as error:
        raise ConfigError(f"{path} is not UTF-8 text. In a spreadsheet, save it as CSV UTF-8.") from error
    except RecursionError:
        raise ConfigError(f"{path}: its brackets are nested too deeply.") from None
    except KeyError as error:
        raise ConfigError(f"{path}: an entry lacks {error}") from error
    except (ConfigError, ValueError, OverflowError, msgspec.ValidationError) as error:
        raise ConfigError(f"{path}: {error}") from error
    if not imported:
        raise ConfigError(f"{path} holds no measurements.")
    return imported


def _parsed(source: ImportedFile, args: argparse.Namespace) -> Imported:
    options = CsvOptions(dict(args.column) | dict.fromkeys(args.ignore, ""), args.unit, args.decimal)
    if not source.is_json:
        return read_csv(source, options)
    if options != CsvOptions():
        raise ConfigError("--column, --ignore, --unit and --decimal are for CSV, and this is JSON.")
    text = source.text.read()
    if '"tune_params_keys"' in text:
        return read_cache(text)
    if '"benchmarks"' in text:
        return read_report(text)
    raise ConfigError("This JSON is neither a Kernel Tuner cache nor Google Benchmark's output.")
