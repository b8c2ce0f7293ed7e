"""Against moto's S3 server on loopback."""

import os
import signal
import subprocess
import sys
import uuid

import pytest
import s3fs

from orchestrator.errors import ConfigError, StoreError
from orchestrator.model.rows import Row
from orchestrator.store.location import locate
from orchestrator.store.runs import newest_runs
from orchestrator.store.verifying import verify
from orchestrator.store.writer import RunWriter
from tests.orchestrator.cluster.sites import free_ports
from tests.support import rows_of, wait_for


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    pytest.importorskip("moto")
    port, log = free_ports(), tmp_path_factory.mktemp("s3") / "log"
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1",
    }
    with pytest.MonkeyPatch.context() as patch, log.open("w") as output:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        for name, value in settings.items():
            patch.setenv(name, value)
        s3fs.S3FileSystem.clear_instance_cache()
        command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
        with subprocess.Popen(command, stdout=output, stderr=output) as process:
            try:
                wait_for(lambda: "Running on" in log.read_text())
                yield process
            finally:
                process.kill()


@pytest.fixture
def store(server):
    bucket = f"b{uuid.uuid4().hex}"
    s3fs.S3FileSystem().mkdir(bucket)
    return f"s3://{bucket}/results.zarr"


def test_a_sweep_is_stored_resumed_and_read_with_plain_xarray(project, store):
    project.sweep(kernel=project.triad(), size=8)
    assert project.run(f"store={store}").status == 0
    assert "1 measured, 1 reused" in project.run(f"store={store}", "sweep.size=[8,9]").stdout
    newest, _ = newest_runs(locate(store), "mine")
    assert rows_of(newest.url).status.tolist() == ["ok", "ok"]
    assert "dummy" not in str(newest.attributes)
    assert not project.store.exists()
    assert verify(newest).state == "intact"
    assert locate(store).modified(f"mine/{newest.name}/zarr.json").tzinfo
    s3fs.S3FileSystem().rm_file(f"{newest.url}/time/c.0")
    assert verify(newest).reason == f"{newest.url} is damaged: time/c.0 is missing."


def test_a_missing_bucket_is_found_at_once(project, server):
    outcome = project.sweep(kernel=project.triad(), size=8).run("store=s3://absent/results.zarr")
    assert outcome.status == 1
    assert (
        "Cannot write to the store s3://absent/results.zarr: The specified bucket does not exist"
        in outcome.stderr
    )


def test_a_server_that_stops_answering_loses_no_committed_row(server, store, monkeypatch):
    location = locate(store)
    writer = RunWriter(location, "sweep")
    writer.append([Row(status="ok", time=1.0)])
    writer.commit()
    monkeypatch.setattr(location._guard, "_patience", 0.3)
    server.send_signal(signal.SIGSTOP)
    try:
        writer.append([Row(status="ok", time=2.0)])
        with pytest.raises(StoreError, match=f"Cannot write to the store {store}: no answer"):
            writer.commit()
    finally:
        server.send_signal(signal.SIGCONT)
    assert rows_of(writer.url).time.tolist() == [1.0]


def test_keys_in_the_url_are_refused_unprinted():
    with pytest.raises(ConfigError) as refusal:
        locate("s3://key:hunter2@bucket/results.zarr")
    assert "hunter2" not in str(refusal.value)
