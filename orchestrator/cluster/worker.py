"""The worker that a batch job or an allocation's launcher starts. What it prints explains a failure."""

import argparse
import asyncio
import logging
import os
import socket
import sys
from pathlib import Path

_CONNECT_SECONDS = 30


def main() -> None:
    parser = argparse.ArgumentParser("python -m orchestrator.cluster.worker")
    parser.add_argument("host")
    parser.add_argument("port", type=int)
    parser.add_argument("credentials", type=Path)
    parser.add_argument("--name", required=True)
    parser.add_argument("--device")
    parser.add_argument("--interface")
    arguments = parser.parse_args()
    node = socket.gethostname()
    print(f"Worker {arguments.name} is starting on {node}.", flush=True)
    # Before the slow imports, so that a job whose driver is gone gives its node back at once.
    try:
        with socket.create_connection((arguments.host, arguments.port), _CONNECT_SECONDS) as probe:
            own_address = probe.getsockname()[0]
    except OSError as error:
        sys.exit(
            f"{node} cannot reach the scheduler at {arguments.host}:{arguments.port}: {error}. Unless the "
            "run is over, set cluster.interface or cluster.host to a network that the nodes share."
        )
    if not os.access(arguments.credentials, os.R_OK):
        sys.exit(
            f"{node} cannot read {arguments.credentials}. Put cluster.job_folder on a shared file system."
        )
    try:
        asyncio.run(_serve(arguments, own_address))
    except (OSError, RuntimeError, ValueError) as error:
        sys.exit(f"The worker failed: {error.__cause__ or error}")


async def _serve(arguments: argparse.Namespace, own_address: str) -> None:
    import dask.config
    from distributed import Worker
    from distributed.comm.addressing import unparse_host_port

    from orchestrator.cluster.quiet import QUIET_DASK, worker_threads
    from orchestrator.cluster.security import read_credentials
    from orchestrator.cluster.tasks import DEVICE_RESOURCE

    dask.config.set(QUIET_DASK)
    worker = await Worker(
        f"tls://{unparse_host_port(arguments.host, arguments.port)}",
        name=arguments.name,
        nthreads=worker_threads(),
        resources={DEVICE_RESOURCE + arguments.device: 1} if arguments.device else None,
        security=read_credentials(arguments.credentials),
        protocol="tls",
        host=None if arguments.interface else own_address,
        interface=arguments.interface,
        dashboard_address="127.0.0.1:0",
        memory_limit=0,  # Dask would count the arrays that we map.
        death_timeout=2 * _CONNECT_SECONDS,
        silence_logs=logging.WARNING,
    )
    print("Connected.", flush=True)
    while worker.status.name not in ("closing", "closed", "failed"):
        await asyncio.sleep(1)
    print("The scheduler has gone, or has dismissed this worker.", flush=True)
    os._exit(0)  # Without waiting for a batch in progress. The reaper ends the children.


if __name__ == "__main__":
    main()
