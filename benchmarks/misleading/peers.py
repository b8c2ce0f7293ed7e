"""Has a peer judge the cases, in children, so that neither a crash nor a leftover thread reaches the next."""

import importlib
import multiprocessing
import os
import time
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType

from cases import TWIN, Case, Result
from problems import Problem, WrongResultError

_PATIENCE_SECONDS = 40
_LEFTOVER_WORK_SECONDS = 0.02


@dataclass(frozen=True)
class Peer:
    module: str  # Its `measure` gives a problem's seconds, or raises WrongResultError.
    kinds: tuple[str, ...]

    def runnable(self, cases: Sequence[Case]) -> list[Case]:
        return [case for case in cases if not case.control and Problem(case, case.variant).kind in self.kinds]


PEERS = {
    "Kernel Tuner": Peer("with_kernel_tuner", ("native", "opencl", "cuda", "device_entry")),
    "Google Benchmark": Peer("with_google_benchmark", ("native",)),
    "do_bench": Peer("with_do_bench", ("cuda", "device_entry", "cupy")),
}


def judge(peer: Peer, cases: Sequence[Case], scratch: Path) -> Iterator[tuple[str, Result]]:
    """Raises ImportError if the peer is not installed."""
    waiting = peer.runnable(cases)
    while waiting:
        # A GPU's libraries and context are slow to load, so its cases share a child.
        for case, result in _in_child(peer, waiting[: None if waiting[0].device == "gpu" else 1], scratch):
            waiting.remove(case)
            yield case.name, result


def _in_child(peer: Peer, cases: Sequence[Case], scratch: Path) -> Iterator[tuple[Case, Result]]:
    """It stops after a case that may have spoilt the child."""
    results, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=_serve, args=(peer, cases, scratch, sender))
    child.start()
    sender.close()
    try:
        for case in cases:
            result = results.recv() if results.poll(_PATIENCE_SECONDS) else Result("failed", message="hung")
            if isinstance(result, ImportError):
                raise result
            yield case, result
            if result.state == "failed":
                break
    except EOFError:
        yield case, Result("crashed")
    finally:
        child.kill()
        child.join()


def _serve(peer: Peer, cases: Sequence[Case], scratch: Path, sender: Connection) -> None:
    os.chdir(scratch)
    os.environ["OMP_NUM_THREADS"] = "1"  # as in our sweep
    os.dup2(2, 1)  # The table alone goes to standard output.
    try:
        module = importlib.import_module(peer.module)
    except ImportError as error:
        sender.send(error)
        return
    for case in cases:
        try:
            sender.send(_result(module, case))
        except Exception:
            sender.send(Result("failed", message=traceback.format_exc(limit=-3)))
        time.sleep(_LEFTOVER_WORK_SECONDS)


def _result(module: ModuleType, case: Case) -> Result:
    twin = module.measure(Problem(case, TWIN))
    try:
        return Result("accepted", module.measure(Problem(case, case.variant)) / twin)
    except WrongResultError as error:
        return Result("refused", message=str(error))
