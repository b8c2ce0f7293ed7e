"""Writes recorded.yaml from the released code. README.md gives the command."""

import importlib
import inspect
import os
import re
import tempfile
from dataclasses import fields, is_dataclass

import yaml
from released import RECORD, key_paths, options_of, python_m, stored_run, unpack

QUESTIONS = """
list results.zarr --user tester
show results.zarr program
show results.zarr gpu --where "target == 'sm_90'"
show results.zarr threads --where "threads == 2 and OMP_SCHEDULE == 'static'"
show results.zarr failures --group variant
compare results.zarr pool --where "size == 16384"
compare results.zarr gpu --by device
compare results.zarr flags --against v1 --where "size == 256"
best results.zarr search
best results.zarr pool --where "size == 65536"
history results.zarr flags --where "size == 256 and flags == '-O2'"
check results.zarr flags --against previous --strict --where "size == 256"
explain results.zarr blame --loops
explain results.zarr pool --where "BLOCK == 64"
explain results.zarr search
explain results.zarr failures
fit results.zarr flags --where "flags == '-O0'" --predict 16384
fit results.zarr threads --over threads --where "OMP_SCHEDULE == 'static'"
""".strip().splitlines()

# Wording, diagnoses and learnt limits may improve, so only their keys are held.
FREE = """
advice cause causes cells headline limit loops message missed note notes reason reasons warnings
""".split()  # noqa: SIM905

KEYS_THAT_VARY = re.compile(r"(nodes\.caches|nodes\.env|config\.sweep\.size)\.")
COMMANDS = "list show compare best history check explain fit report plot export import".split()  # noqa: SIM905
PACKAGES = (
    *("analysis", "analysis.explaining", "analysis.fitting"),
    *("orchestrator.blame", "orchestrator.submit", "orchestrator.toolchains.programs"),
)
IN_THE_MANUAL = (
    "orchestrator:__version__",
    "orchestrator.cluster.base:Cluster",
    "orchestrator.measuring.runner:Runner",
    "orchestrator.planning.cluster_settings:BATCH_SYSTEMS",
    "orchestrator.store.schema:FORMAT_VERSION",
    "orchestrator.toolchains.base:Toolchain",
)


def is_free(key, value):
    return key in FREE or (key == "summary" and isinstance(value, str))


def held_values(data):
    if isinstance(data, dict):
        return {key: held_values(value) for key, value in data.items() if not is_free(key, value)}
    if isinstance(data, list):
        return [held_values(item) for item in data]
    return float(f"{data:.6g}") if isinstance(data, float) else data


def answer(question):
    given = python_m(f"analysis {question} --json")
    values = held_values(given.json())
    free_keys = sorted(key_paths(given.json()) - key_paths(values))
    return {"status": given.status, "values": values, "free_keys": free_keys}


def offered_names():
    """Each with its parameters if it is a function, or its fields if it is a dataclass."""
    errors = importlib.import_module("orchestrator.errors")
    names = {f"orchestrator.errors:{name}": [] for name in dir(errors) if name.endswith("Error")}
    names |= {name: [] for name in IN_THE_MANUAL}
    names["orchestrator.planning.manifest:VariantSpec"] = ["kind"]
    for module in map(importlib.import_module, PACKAGES):
        for name in module.__all__:
            offered, parts = getattr(module, name), []
            if inspect.isfunction(offered):
                parts = list(inspect.signature(offered).parameters)
            elif is_dataclass(offered):
                members = {*dir(offered), *(field.name for field in fields(offered))}
                parts = sorted(member for member in members if not member.startswith("_"))
            names[f"{module.__name__}:{name}"] = parts
    return names


def stored_names():
    run = stored_run("flags")
    attributes = {**run.attrs, "nodes": list(run.attrs["nodes"].values())}
    columns = {name: column.dims[0] for name, column in sorted(run.variables.items())}
    return {
        "columns": columns,
        "attributes": sorted(key for key in key_paths(attributes) if not KEYS_THAT_VARY.match(key)),
    }


def main():
    commands = [*(f"analysis {name}" for name in COMMANDS), "orchestrator.new", "orchestrator.doctor"]
    with tempfile.TemporaryDirectory() as folder:
        unpack(folder)
        os.chdir(folder)
        record = {
            "options": {command: sorted(options_of(command)) for command in commands},
            "names": offered_names(),
            "doctor": sorted(key_paths(python_m("orchestrator.doctor --json").json())),
            **stored_names(),
            "answers": {question: answer(question) for question in QUESTIONS},
        }
    RECORD.write_text(yaml.safe_dump(record, sort_keys=False, default_flow_style=None, width=200))


if __name__ == "__main__":
    main()
