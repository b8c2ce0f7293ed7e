"""TLS credentials for one run. A worker runs code for whoever reaches its scheduler."""

import os
from pathlib import Path

from distributed.security import Security


def temporary_security() -> Security:
    security: Security = Security.temporary()
    return security


def write_credentials(security: Security, path: Path) -> None:
    """The key and its certificate, in one file that only the user can read."""
    own = security.get_tls_config_for_role("worker")
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(own["key"] + own["cert"])


def read_credentials(path: Path) -> Security:
    key, marker, rest = path.read_text().partition("-----BEGIN CERTIFICATE-----")
    certificate = marker + rest
    return Security(True, tls_ca_file=certificate, tls_worker_cert=certificate, tls_worker_key=key)
