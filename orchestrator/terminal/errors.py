"""The error that ends a command."""

import sys
import traceback

from orchestrator.errors import OrchestratorError


def print_error(error: Exception) -> int:
    """Prints it, and returns the exit status. One that was not raised on purpose is a fault of ours."""
    if isinstance(error, OrchestratorError):
        print(f"error: {error}", file=sys.stderr)
        return error.exit_status
    print("error: a fault in kernel-orchestrator itself, not in your kernel or config:", file=sys.stderr)
    traceback.print_exception(error)
    return 1
