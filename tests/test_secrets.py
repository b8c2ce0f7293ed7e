"""Made-up values are planted wherever a secret can be given, and looked for in all that is written."""

import shlex
from contextlib import suppress

import pandas as pd
import pytest
import xarray as xr
from numcodecs import Zstd

import analysis
from orchestrator.model.hiding import without_secrets
from orchestrator.model.secrets import Secrets, is_secret_name
from orchestrator.store import writer
from tests.compatibility.released import python_m
from tests.orchestrator.cluster.sites import finish, slurm, slurm_config  # noqa: F401
from tests.support import TRIAD_C, rows_of

MARK = "zq7mark"
SITE = {
    "kind": "local",
    "account": "${oc.env:PROJECT}",
    "prologue": [f"export TOKEN={MARK}-1", f"export SERVER='{MARK} 2'; login --password {MARK}-3"],
    "directives": [f"--export=ALL,SEAT={MARK}-4"],
    "pools": {"cpu": {"prologue": f"echo {MARK}-5"}},
}
TYPED = (
    f'toolchain.gcc.env.SERIAL="{MARK}\'6"',
    f"toolchain.clang={{env:{{SHORT:{MARK}}}}}",
    f"cluster.pools.cpu.directives='--comment={MARK}-7'",
    "toolchain.gcc.env.OMP_SCHEDULE=guided",
)
ECHO = 'echo "error: $SERIAL $API_TOKEN $PROJECT $HF_TOKEN"'
TIME = {"regex": r"(\d+) us", "unit": "us"}
PROGRAMS = {
    "unbuilt": {"build": ["sh", "-c", f"{ECHO}; exit 1"], "run": ["true"], "time": TIME},
    "crashing": {"build": ["sh", "-c", f"{ECHO}; {{cc}} {{flags}} m.c"], "run": ["./a.out"], "time": TIME},
}
CRASHING_C = '#include <stdio.h>\n#include <stdlib.h>\nint main(void) { puts(getenv("SERIAL")); return 1; }\n'


@pytest.fixture
def planted(project, monkeypatch):
    for number, name in enumerate(("API_TOKEN", "PROJECT", "HF_TOKEN", "MKL_LICENSE_KEY")):
        monkeypatch.setenv(name, f"{MARK}-env{number}")
    project.write("conf/cluster/site.yaml", SITE)
    kernels = [
        project.triad({"plain": TRIAD_C}),
        project.kernel("p", {"variants": PROGRAMS}, {"m.c": CRASHING_C}),
    ]
    flags = ["-O1 -DX=${oc.env:API_TOKEN}", "-O2"]
    return project.sweep(kernel=kernels, size=8, flags=flags, toolchain="gcc", env={"MODE": "public-value"})


def assert_clean(*paths):
    files = [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
    assert files
    for file in files:
        content = file.read_bytes()
        with suppress(RuntimeError):
            content = bytes(Zstd().decode(content))
        assert MARK.encode() not in content, file


def assert_outputs_clean(project):
    exports = [f"export {{}} -o out.{suffix}" for suffix in ("csv", "nc", "parquet", "json", "jsonl")]
    printing = (
        "show {}",
        "show {} --json",
        "log {} --json",
        "log {} --builds",
        "explain {} --json",
        "best {} --json",
    )
    for command in ("report {} -o out.html", *exports, *printing):
        answer = python_m(f"analysis {command.format('results.zarr mine')}")
        assert answer.status == 0, (command, answer.stderr)
        assert MARK not in answer.stdout + answer.stderr, command
    assert_clean(*project.folder.glob("out.*"))
    table = pd.read_parquet("out.parquet")
    with xr.open_dataset("out.nc", engine="h5netcdf") as whole:
        assert MARK not in f"{table.to_csv()}{table.attrs}{whole.to_dict()}"


def test_none_reaches_the_store_or_the_terminal_and_a_changed_one_is_noticed(planted, build_cache):
    outcome = planted.run("cluster=site", *TYPED)
    assert MARK not in outcome.output + planted.run("cluster=site", "dry_run=true", *TYPED).output
    assert_clean(planted.store)
    assert {record.stat().st_mode & 0o777 for record in build_cache.rglob("build.json")} == {0o600}
    rows, attributes = outcome.rows, outcome.dataset.attrs
    messages = rows.groupby("status").message.first()
    assert "error: $SERIAL $API_TOKEN $PROJECT $HF_TOKEN" in messages["build_failed"]
    assert "$SERIAL" in messages["crashed"]
    assert (set(rows["flags"]), set(rows.env_MODE)) == ({"-O1 -DX=$API_TOKEN", "-O2"}, {"public-value"})
    assert attributes["config"]["cluster"]["prologue"] == ["<hidden>"] * 2
    assert attributes["config"]["toolchain"]["gcc"]["env"] == {"SERIAL": "<hidden>", "OMP_SCHEDULE": "guided"}
    assert "toolchain.gcc.env.SERIAL=<hidden>" in shlex.split(attributes["command"])

    only_ok = ("cluster=site", *TYPED, "sweep.kernel=./k")
    assert "0 measured, 2 reused" in planted.run(*only_ok).stdout
    assert "2 measured, 0 reused" in planted.run(*only_ok, "toolchain.gcc.env.SERIAL=another-one").stdout


def test_none_leaves_a_run_that_was_stored_with_them(planted, monkeypatch):
    with monkeypatch.context() as as_released:
        as_released.setattr(writer, "without_secrets", lambda attributes, secrets: attributes)
        note = {"message": f"seen {MARK}-1", "build_log": f"{MARK} 2 {MARK}-3 {MARK}-4"}
        as_released.setattr(Secrets, "out_of", lambda self, row: row | {k: note[k] for k in note if k in row})
        as_released.setitem(SITE, "account", "plain")
        planted.write("conf/cluster/site.yaml", SITE)
        (old,) = planted.run("cluster=site", *TYPED, "sweep.kernel=./k", evidence=True) and planted.runs()
    assert (
        MARK in rows_of(old).message.iloc[0] and MARK in analysis.load(planted.store, "mine").attrs["command"]
    )
    with pytest.raises(AssertionError):  # The search sees into chunks.
        assert_clean(old / "message")
    monkeypatch.delenv("MKL_LICENSE_KEY")
    assert_outputs_clean(planted)

    monkeypatch.setenv("MKL_LICENSE_KEY", f"{MARK}-env3")
    resumed = planted.run(*TYPED, "sweep.kernel=./k", "sweep.size=[8,9]", evidence=True)
    assert "2 measured, 2 reused" in resumed.stdout
    assert_clean(resumed.run)


def test_a_submitted_run_keeps_them_in_its_private_folder(project, slurm, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PROJECT", f"{MARK}-project")
    project.write("vault", f"export VAULT_TOKEN={MARK}-read-by-the-worker\n")
    failing = {"run": ["sh", "-c", "echo $VAULT_TOKEN $TOKEN $PROJECT; exit 1"], "time": TIME}
    project.sweep(kernel=project.kernel("p", {"variants": {"failing": failing}}, {}), size=8)
    site = {"kind": "slurm", "host": "127.0.0.1", "exclusive": False, "prologue": f"export TOKEN={MARK}-1"}
    site |= {"account": "${oc.env:PROJECT}", "pools": {"cpu": {"prologue": ". ./vault"}}}
    project.write("conf/cluster/site.yaml", site)
    settings = ("cluster=site", "submit=slurm", "submit.wait=true", "measure=quick")
    assert f"{MARK}-1" not in project.run(*settings, "dry_run=true").stdout
    output = finish(project.start(*settings, umask=0))[1]
    assert "$VAULT_TOKEN $TOKEN $PROJECT" in output and MARK not in output
    (script,) = project.folder.glob("orchestrator-jobs/*/driver.sh")
    assert (script.stat().st_mode & 0o777, script.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert_clean(project.store, script.with_suffix(".log"))


@pytest.mark.parametrize(
    ("keys", "setting", "words"),
    [
        ({"env": {"HF_TOKEN": MARK}}, "tag=a", "sweep.env.HF_TOKEN: a secret"),
        ({"cases": [{"env_DB_PASSWORD": MARK}]}, "tag=a", "env.DB_PASSWORD: a secret"),
        ({"env": {"MODE": ["a", "x-${oc.env:PLAIN}"]}}, "tag=a", "comes from the variable PLAIN"),
        ({"cases": [{"env": {"MODE": "${tag}"}}]}, "tag=${oc.env:PLAIN}", "comes from the variable PLAIN"),
        ({}, "sweep.env.MODE=${oc.env:PLAIN}", "comes from the variable PLAIN"),
        ({}, "tag=${oc.env:TOKEN}", "tag: it would store the secret TOKEN"),
        ({}, "cluster.jobs=${oc.env:TOKEN}", "got '$TOKEN'"),
    ],
)
def test_one_that_would_be_a_coordinate_is_refused(project, monkeypatch, keys, setting, words):
    monkeypatch.setenv("PLAIN", f"{MARK}-plain")
    monkeypatch.setenv("TOKEN", f"{MARK}-token")
    outcome = project.sweep(kernel=project.triad(), size=8, **keys).run(setting)
    assert (outcome.status, MARK in outcome.output) == (2, False)
    assert words in outcome.stderr


def test_what_is_no_secret_stays(project, monkeypatch):
    monkeypatch.setenv("ARCH", "skylake-avx512")
    env = {
        "SORT_KEY": "name",
        "MAX_TOKENS": "4096",
        "TOKENIZERS_PARALLELISM": "false",
        "TUNE": "skylake-avx512",
    }
    project.sweep(kernel=project.triad(), size=8, env=env, flags="-march=${oc.env:ARCH}")
    prologue = "export CC=gfortran-12 CFLAGS='-O3 -ffast-math' ROOT=/opt/tools/gcc N=16777216 PASS_MODE=fast"
    project.write("conf/cluster/site.yaml", {"kind": "slurm", "prologue": prologue})
    command = "/opt/tools/gcc/gfortran-12 -O3 -ffast-math -march=skylake-avx512 -DN=16777216"
    assert project.plan("cluster=site").config.secrets.possible(command) == command
    assert all(map(is_secret_name, ("GITHUB_TOKEN", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "openai_api_key")))


def test_an_older_runs_secret_axis_and_urls_are_hidden_and_points_stay_apart():
    config = {
        "sweep": {"env": {"API_TOKEN": [f"{MARK}-1", f"{MARK}-2"]}},
        "store": f"s3://id:{MARK}-3@bucket",
    }
    secrets = Secrets.of(config)
    assert MARK not in str(
        without_secrets({"config": config, "command": f"x store={config['store']}"}, secrets)
    )
    assert secrets.of_column("env_API_TOKEN")([f"{MARK}-1", f"{MARK}-2"]) == ["$API_TOKEN", "$API_TOKEN_2"]
