"""The scheduler that the driver runs for workers on other nodes, and the command that joins it."""

import ipaddress
import logging
import resource
import shutil
import socket
import sys
from contextlib import suppress
from pathlib import Path

import dask.config
import psutil
from distributed import Client, LocalCluster
from distributed.comm.addressing import get_address_host_port

from orchestrator.cluster.quiet import QUIET_DASK, silence_dask_log
from orchestrator.cluster.scripts import new_job_folder
from orchestrator.cluster.security import temporary_security, write_credentials
from orchestrator.errors import ClusterError, ConfigError, suggest
from orchestrator.planning.config import Config

_OPEN_FILES = 16384


class DriverScheduler:
    def __init__(self, config: Config) -> None:
        self._settings = settings = config.cluster
        host = _own_address(settings.host, settings.interface)
        # Each worker takes several connections, and the usual limit is 1,024 files.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))
        dask.config.set(QUIET_DASK)
        silence_dask_log()
        security = temporary_security()
        try:
            self._cluster = LocalCluster(
                n_workers=0,
                protocol="tls://",
                host=host,
                scheduler_port=settings.port,
                security=security,
                dashboard_address=settings.dashboard,
                # Dask serves HTTP even without a dashboard.
                scheduler_kwargs={} if settings.dashboard else {"dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
            )
        except (OSError, RuntimeError) as error:
            cause = error.__cause__ or error
            raise ClusterError(
                f"Cannot listen on {host} (see cluster.host and cluster.port): {cause}"
            ) from error
        self.client = Client(self._cluster, security=security, set_as_default=False)
        self.host, self.port = get_address_host_port(self._cluster.scheduler_address)
        self.folder = new_job_folder(config)
        self._credentials = self.folder / "credentials.pem"
        try:
            self.folder.mkdir(0o700, parents=True)
            write_credentials(security, self._credentials)
        except OSError as error:
            self._close_scheduler()
            raise ClusterError(
                f"Cannot write to cluster.job_folder, {self.folder.parent}: {error.strerror}"
            ) from error

    def worker_command(self, name: str, python: str | None, device: str | None = None) -> list[str]:
        command = [python or sys.executable, "-m", "orchestrator.cluster.worker", self.host, str(self.port)]
        options = {"name": name, "device": device, "interface": self._settings.interface}
        return [
            *command,
            str(self._credentials),
            *(f"--{key}={value}" for key, value in options.items() if value),
        ]

    def name_of(self, address: str) -> str | None:
        worker = self._cluster.scheduler.workers.get(address)  # type: ignore[union-attr]
        return worker and str(worker.name)

    def likely_cause(self, log: str) -> str:
        """Why a worker did not connect, going by its log."""
        if "cannot reach the scheduler" in log and ipaddress.ip_address(self.host).is_loopback:
            return (
                f"the scheduler listens on {self.host}, which other nodes cannot reach: set cluster.interface"
            )
        if "cannot reach the scheduler" in log:
            return "a firewall, or the wrong network: set cluster.interface, cluster.host or cluster.port"
        if "cannot read" in log or not log.strip():
            return "the prologue hangs or fails silently, or the node does not see cluster.job_folder"
        if "is starting on" in log:
            return "the worker is slow to start (raise cluster.connect_timeout), or failed as its log says"
        return "the prologue failed or hangs, or the node lacks this Python and package: see cluster.python"

    def close(self, keep_logs: bool) -> None:
        self._credentials.unlink(missing_ok=True)
        self._close_scheduler()
        if not keep_logs:
            _remove(self.folder)

    def _close_scheduler(self) -> None:
        self.client.close()
        self._cluster.close()


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):  # Other runs have folders there.
        folder.parent.rmdir()


def _own_address(host: str | None, interface: str | None) -> str:
    if interface:
        addresses = {
            name: entry.address
            for name, entries in psutil.net_if_addrs().items()
            for entry in reversed(entries)
            if entry.family == socket.AF_INET
        }
        if interface not in addresses:
            raise ConfigError(
                f"cluster.interface: this machine has no '{interface}'. {suggest(interface, addresses)}"
            )
        return addresses[interface]
    name = host or socket.gethostname()
    try:
        return str(min(socket.getaddrinfo(name, None), key=lambda entry: entry[0])[4][0])
    except (OSError, UnicodeError) as error:
        raise ConfigError(f"cluster.host: cannot find the address of '{name}': {error}") from None
