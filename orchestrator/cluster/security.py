"""A worker runs code for whoever reaches its scheduler, so each run has TLS credentials of its own."""

from distributed.security import Security


def temporary_security() -> Security:
    security: Security = Security.temporary()
    return security
